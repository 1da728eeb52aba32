#include "tools/worker/protocol.h"

#include "capture/image/records.h"

#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/SHA1.h>

#include <algorithm>

namespace invivo {

INVIVO_FIELDS(Location, v.kind, v.index)
INVIVO_FIELDS(Place, v.root, v.offsets, v.shift, v.format.bits,
              v.format.isSigned, v.format.isFloat, v.fillsWord)
INVIVO_FIELDS(Domain, v.least, v.most, v.choices, v.excluded, v.changingBits)
INVIVO_FIELDS(Tie, v.measure, v.name, v.place, v.offset)
INVIVO_FIELDS(Relation, v.kind, v.other, v.slack)
INVIVO_FIELDS(ElementRule, v.name, v.place, v.domain)
INVIVO_FIELDS(Field, v.kind, v.name, v.place, v.storage, v.elementSize, v.ties,
              v.domain, v.relations, v.elementRules, v.isGuess, v.isGiven,
              v.stop)
INVIVO_FIELDS(Until, v.goesOn, v.steps)
INVIVO_FIELDS(Plan, v.function, v.point.linkageName, v.point.localFile,
              v.imageId, v.snapshot, v.layout, v.limits.timeoutSeconds,
              v.limits.memoryMegabytes, v.limits.returnsNull, v.until,
              v.isInner, v.resultBits, v.resultWords, v.checksUndefined,
              v.soughtFinding, v.failingAllocation, v.isUnoptimised, v.drivers)
INVIVO_FIELDS(Repair, v.kind, v.argument, v.value)
INVIVO_FIELDS(MovedFile, v.path, v.checksum, v.lines)
INVIVO_FIELDS(ReplacedFile, v.captured, v.moves)
INVIVO_FIELDS(Renewal, v.entries, v.variables, v.initialisers, v.leftOut)

/// With the members that an image does not store.
template <class Archive> void serialize(Archive &archive, CodePatch &patch) {
  archive(patch.sources, patch.files, patch.pointFile, patch.pointFunction,
          patch.newVariablesSize);
  for (auto &[index, source] : patch.sources)
    archive(source->replaced);
  for (LoadedFile &file : patch.files)
    archive(file.renewal);
}

namespace synthesis {

INVIVO_FIELDS(ObjectType::Link, v.kind, v.name, v.offset, v.type)
INVIVO_FIELDS(ObjectType, v.name, v.size, v.virtualTable, v.links)
INVIVO_FIELDS(Root, v.kind, v.name, v.type, v.address, v.isIndirect, v.time)
INVIVO_FIELDS(Argument, v.kind, v.holder, v.name, v.typeName, v.location,
              v.secondHalf, v.type, v.fate, v.size, v.elementSize, v.measured,
              v.format.bits, v.format.isSigned, v.format.isFloat, v.values,
              v.valueNames, v.mayBeNull, v.isGuess, v.texts, v.usualMost)
INVIVO_FIELDS(Driver, v.id.linkageName, v.id.localFile, v.function, v.file,
              v.arguments, v.resultType, v.resultName, v.statusBits, v.success,
              v.isMethod, v.usage, v.isLast, v.isTarget, v.usesVariables,
              v.example)
INVIVO_FIELDS(Drivers, v.captured.linkageName, v.captured.localFile,
              v.isWithinLibrary, v.types, v.roots, v.all)
INVIVO_FIELDS(Dropped, v.id.linkageName, v.id.localFile, v.reason)

} // namespace synthesis

namespace worker {

INVIVO_FIELDS(DomainChoice, v.name, v.library, v.libraryHash)
INVIVO_FIELDS(WaypointChoice, v.domains, v.changed, v.validRules)
INVIVO_FIELDS(Record, v.value, v.captured, v.rank, v.unit, v.input, v.function,
              v.file, v.line)
INVIVO_FIELDS(WaypointReport::Domain, v.names, v.best)
INVIVO_FIELDS(WaypointReport, v.domains, v.inputs, v.isComplete)
INVIVO_FIELDS(Loop, v.file, v.function, v.firstLine, v.lastLine, v.isDoubtful)
INVIVO_FIELDS(Branch, v.file, v.function, v.line, v.target, v.guardedLines)
INVIVO_FIELDS(Request, v.task, v.image, v.plan, v.captured, v.scratchFolder,
              v.input, v.corpusFolders, v.dictionary, v.maxLength, v.seed,
              v.runs, v.seconds, v.knownFindings, v.shortShare, v.seedFiles,
              v.inputFiles, v.runsToExit, v.hasHung, v.yieldsToOthers,
              v.isHurried, v.hasSiblings, v.nearest, v.expectedKind,
              v.findsLeaks, v.accepted, v.reached, v.knownLoops,
              v.isFirstLoading, v.failsAllocations, v.optimised, v.mustRepeat,
              v.alsoProbes, v.waypoints, v.samples, v.doubtsLeft, v.patch,
              v.inputs, v.mayLeaveOutCode, v.siftedLayout, v.weighsDoubts,
              v.excluded, v.gained, v.fuzzedFunctions, v.entrances)
INVIVO_FIELDS(Hinterland, v.unreachedLines, v.hasGained)
INVIVO_FIELDS(RefusedCall, v.name, v.path, v.isOfUnknownPath, v.isAfterCall,
              v.executions)
INVIVO_FIELDS(Finding, v.id, v.kind, v.function, v.file, v.line, v.doubt,
              v.report, v.input, v.failingAllocation, v.formerId, v.loop,
              v.repair, v.mayNeedQuickCode, v.synthesizedCall, v.isHostsFault,
              v.sharedId, v.isAfterCall)
INVIVO_FIELDS(Reply, v.kind, v.message, v.finding, v.coverage.total,
              v.coverage.captured, v.coverage.fuzzed, v.refusedCalls,
              v.unfinished, v.input, v.shortShare, v.until, v.hostStatus,
              v.output, v.errors, v.files, v.refuted, v.usefulInputs,
              v.redundantInputs, v.coverage.checksums, v.nearest, v.branches,
              v.hasHung, v.sources, v.hasPassedProbes, v.waypoints, v.drivers,
              v.dropped, v.unlisted, v.cleanInputs, v.code, v.words,
              v.readVariables, v.unreadValues, v.overwritten,
              v.overwrittenTexts, v.hinterlands)

std::string encode(const Request &request) { return toBytes(request); }

// Stored as a string, which puts its size in front.
std::string encode(const Reply &reply) { return toBytes(toBytes(reply)); }

Result<Request> decodeRequest(std::string bytes) {
  return fromBytes<Request>(std::move(bytes));
}

std::optional<Reply> takeReply(std::string &stream) {
  constexpr std::size_t header = sizeof(std::uint64_t);
  const auto size = fromBytes<std::uint64_t>(stream.substr(0, header));
  if (!size || stream.size() - header < *size)
    return std::nullopt;
  const auto reply = fromBytes<Reply>(stream.substr(header, *size));
  stream.erase(0, header + *size);
  return reply ? *reply : Reply{Reply::Kind::Failed, reply.error().message};
}

void keepLargest(std::vector<Branch> &branches) {
  constexpr std::size_t mostBranches = 30;
  std::ranges::sort(branches, [](const Branch &one, const Branch &other) {
    return std::tie(other.guardedLines, one.file, one.line, one.target) <
           std::tie(one.guardedLines, other.file, other.line, other.target);
  });
  Lines targets;
  std::erase_if(branches, [&](const Branch &branch) {
    return !targets[branch.file].insert(branch.target).second;
  });
  branches.resize(std::min(branches.size(), mostBranches));
}

std::string sha1Of(std::string_view bytes) {
  return llvm::toHex(llvm::SHA1::hash(llvm::arrayRefFromStringRef(bytes)),
                     /*LowerCase=*/true);
}

std::vector<Path> listInputs(const Path &folder) {
  namespace fs = std::filesystem;
  std::vector<Path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::skip_permission_denied, error);
       entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (std::error_code gone; entry->is_regular_file(gone))
      files.push_back(entry->path());
    else if (entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
  }
  std::ranges::sort(files);
  return files;
}

} // namespace worker
} // namespace invivo
