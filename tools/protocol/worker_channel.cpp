#include "tools/protocol/worker_channel.h"

#include "capture/image/records.h"

#include <cereal/types/memory.hpp>
#include <cereal/types/optional.hpp>
#include <cereal/types/set.hpp>
#include <cereal/types/utility.hpp>
#include <cereal/types/variant.hpp>

#include <unistd.h>

namespace invivo {

INVIVO_FIELDS(Error, v.message)
INVIVO_FIELDS(Location, v.kind, v.index)
INVIVO_FIELDS(Place, v.root, v.offsets, v.shift, v.format.bits,
              v.format.isSigned, v.format.isFloat, v.fillsWord, v.stringPart)
INVIVO_FIELDS(Feeding, v.bits, v.least, v.most, v.returnsLength, v.sumsResults)
INVIVO_FIELDS(Domain, v.least, v.most, v.choices, v.excluded, v.changingBits)
INVIVO_FIELDS(Tie, v.measure, v.name, v.place, v.offset)
INVIVO_FIELDS(Relation, v.kind, v.other, v.slack)
INVIVO_FIELDS(ElementRule, v.name, v.place, v.domain)
INVIVO_FIELDS(Field, v.kind, v.name, v.place, v.storage, v.elementSize, v.ties,
              v.domain, v.relations, v.elementRules, v.isGuess, v.isGiven,
              v.stop, v.isObserved, v.lead, v.leastRoom, v.path, v.words,
              v.keptArguments, v.feeding)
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
              v.secondHalf, v.type, v.fate, v.size, v.castSize, v.elementSize,
              v.measured, v.format.bits, v.format.isSigned, v.format.isFloat,
              v.values, v.valueNames, v.mayBeNull, v.isGuess,
              v.isCheckedBySiblings, v.texts, v.usualMost, v.pointerOffsets)
INVIVO_FIELDS(Driver, v.id.linkageName, v.id.localFile, v.function, v.file,
              v.arguments, v.keyPosition, v.resultType, v.resultName,
              v.statusBits, v.success, v.isMethod, v.usage, v.isLast,
              v.precedents, v.isTarget, v.usesVariables, v.isSetter,
              v.followers, v.example, v.crashes)
INVIVO_FIELDS(Drivers, v.captured.linkageName, v.captured.localFile,
              v.isWithinLibrary, v.types, v.roots, v.all)
INVIVO_FIELDS(Dropped, v.id.linkageName, v.id.localFile, v.reason)

} // namespace synthesis

namespace worker {

template <class Archive, class Empty>
  requires std::is_empty_v<Empty>
void serialize(Archive & /*archive*/, Empty & /*value*/) {}
INVIVO_FIELDS(CorpusChange, v.name, v.content)
INVIVO_FIELDS(WaypointReport::Domain, v.names, v.best)
INVIVO_FIELDS(WaypointReport, v.domains, v.inputs, v.isComplete, v.usefulInputs)
INVIVO_FIELDS(RanQuickCode, v.sources)
INVIVO_FIELDS(NeedsOtherCode, v.sources)
INVIVO_FIELDS(Unsuitable, v.reason)

namespace {

/// As a string, which puts its size in front.
void writeMessage(const Message &message) {
  if (!writeAll(ReplyPipe, toBytes(toBytes(message))))
    _exit(1);
}

} // namespace

std::string encode(const Request &request) { return toBytes(request); }

Result<Request> decodeRequest(std::string bytes) {
  return fromBytes<Request>(std::move(bytes));
}

void send(const Event &event) {
  writeMessage(Message(std::in_place_type<Event>, event));
}

void finish(const Message &message) {
  writeMessage(message);
  // Not exit, which libFuzzer would take for the target's.
  _exit(0);
}

std::optional<Message> takeMessage(std::string &stream) {
  constexpr std::size_t header = sizeof(std::uint64_t);
  const auto size = fromBytes<std::uint64_t>(stream.substr(0, header));
  if (!size || stream.size() - header < *size)
    return std::nullopt;
  auto message = fromBytes<Message>(stream.substr(header, *size));
  stream.erase(0, header + *size);
  return message ? std::move(*message) : message.error();
}

} // namespace worker
} // namespace invivo
