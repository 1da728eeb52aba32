#include "capture/collector/calls/discovery.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/process/process_state.h"
#include "typesys/inference/entrances.h"
#include "typesys/inference/inference.h"

namespace invivo {
namespace {

/// A function may get its real data only after some trivial calls. Each look
/// forks the host, so they are limited.
constexpr unsigned looksAtPromising = 32;
constexpr unsigned looksAtOthers = 2;
/// How many looks that find nothing to fuzz a function gets, unless it is named
/// as a parser.
constexpr unsigned mostEmptyLooks = 6;

/// A file that is opened for writing can exist, from an earlier run.
bool meetsOwnConditions(const Signature &signature, const LiveCall &call) {
  return std::ranges::all_of(inferRules(signature, {}).when,
                             [&](const Rule &rule) {
                               const auto condition = resolve(rule, signature);
                               return !condition || holdsIn(*condition, call);
                             });
}

/// For a call with no data from outside.
bool isWorthSaving(const CandidatePoint &point, const PlannedCall &planned,
                   const Signature &signature) {
  const Field &first = planned.layout.front();
  const auto parameter =
      std::ranges::find(signature.parameters, first.name, &Parameter::name);
  // Writable and not seen to be read, it is probably there to be filled.
  if (first.kind == Field::Kind::Buffer &&
      parameter != signature.parameters.end() && parameter->type->isPointer() &&
      !parameter->type->element->isConst && !parameter->uses.isRead)
    return false;
  // One call of a setter or a lookup is like another.
  return point.snapshots == 0 || first.kind != Field::Kind::String ||
         namesParser(baseName(point.function.linkageName));
}

} // namespace

bool Discovery::takesData(CandidatePoint &point) {
  if (!point.takesData) {
    const Result<Signature> &signature =
        code.signatureOf(point.file, point.function.linkageName);
    point.takesData = signature && mayTakeData(*signature);
  }
  return *point.takesData;
}

bool Discovery::isInnerParser(const CandidatePoint &point) {
  const std::string &name = point.function.linkageName;
  return namesParser(baseName(name)) &&
         code.program.isVisible(point.file, name);
}

bool Discovery::wantsToSee(CandidatePoint &point) {
  if (point.takesData == false || point.looks >= looksAtPromising ||
      !code.isLibrarys(point.function))
    return false;
  const std::string &name = point.function.linkageName;
  if (point.emptyLooks >= mostEmptyLooks && !namesParser(baseName(name)))
    return false;
  const bool isPromising = point.hasOrigin || code.isUsedByHost(name) ||
                           (!point.function.isLocal && isInnerParser(point));
  return point.looks < (isPromising ? looksAtPromising : looksAtOthers) &&
         (isPromising || !point.function.isLocal || !hasOuterPoint) &&
         takesData(point);
}

bool Discovery::isImportedBy(const std::string &module,
                             const CandidatePoint &point) {
  const std::string &name = point.function.linkageName;
  const auto [entry, isNew] = imports.try_emplace(module);
  if (isNew)
    entry->second = readElf(module).value_or(ElfFile()).imports;
  return std::ranges::find_first_of(entry->second, code.namesOf(name)) !=
             entry->second.end() ||
         (std::ranges::count(entry->second, "dlsym") > 0 &&
          code.program.isVisible(point.file, name));
}

/// Tail calls and inlining take frames off the stack, so the caller that it
/// shows must also know the function by name.
bool Discovery::isCalledFromOutside(const CandidatePoint &point,
                                    const WaitingProcess &process) {
  const std::string &name = point.function.linkageName;
  const protocol::CallState &state = process.state;
  const Mapping *own = process.snapshot.mappingAt(state.pointTable);
  for (std::size_t i = 0; own && i < std::min<std::size_t>(state.frameCount, 2);
       ++i) {
    const Address call = state.frames.at(i) - 1;
    const Mapping *mapping = process.snapshot.mappingAt(call);
    if (!mapping)
      return false;
    // After a tail call from main, this frame is the C library's.
    if (mapping->path != own->path)
      return code.isUsedByHost(name) || isImportedBy(mapping->path, point) ||
             isImportedBy(programOf(process.connection.peerProcess()), point);
    if (!code.isUsedByHost(name) && point.function.isLocal)
      return false;
    const LoadedModule module{.path = mapping->path,
                              .base = process.baseOfModuleAt(call)};
    for (const StackFrame &frame : symbolizer.symbolize(module, call)) {
      if (frame.function == name || (i == 0 && frame.function.empty()))
        continue;
      // A stripped program names nobody; one without bitcode is the host's.
      const std::optional<bool> isHosts = code.isHosts(frame.function);
      if (!isHosts && !frame.function.empty())
        return !point.function.isLocal;
      return isHosts.value_or(true) && code.isUsedByHost(name);
    }
  }
  return false;
}

std::optional<Entrance>
Discovery::entranceOf(const CandidatePoint &point,
                      const std::vector<std::string> &programs) {
  const std::string &name = point.function.linkageName;
  const auto importsIt = [&](const std::string &program) {
    return isImportedBy(program, point) &&
           std::ranges::count(imports[program], "dlsym") == 0;
  };
  if (!code.isLibrarys(point.function) ||
      !(code.isImportedByHost(name) ||
        std::ranges::any_of(programs, importsIt) || code.isUsedByHost(name)))
    return std::nullopt;
  auto entrance = findEntrance(code.program, point.file, name, baseName(name),
                               point.isSaved, fuzzedTypes,
                               recorder.mayHaveReadStandardInput);
  if (!entrance)
    return std::nullopt;
  entrance->linkageName = name;
  entrance->file = point.function.file;
  if (!point.isSaved && point.snapshots == 0 && point.isBeyondLimit)
    *entrance = {name, point.function.file,
                 "discovery had reached its limit on points",
                 "name it with --point, or capture fewer tests", true};
  else if (!point.isSaved && (point.lackedRoom || point.snapshots > 0))
    *entrance = {name, point.function.file,
                 "the image had no room for another point",
                 "name it with --point, or raise --image-limit", true};
  return entrance;
}

std::optional<CallContext> Discovery::judge(CandidatePoint &point,
                                            const WaitingProcess &process,
                                            const LiveCall &call,
                                            const PlannedCall &planned) {
  const std::string &name = point.function.linkageName;
  if (std::ranges::all_of(planned.layout, [](const Field &field) {
        return field.kind == Field::Kind::Number;
      })) {
    ++point.emptyLooks;
    return std::nullopt;
  }
  if (planned.layout.front().isExternal() &&
      !meetsOwnConditions(*code.signatureOf(point.file, name), call))
    return std::nullopt;
  const Role role = isCalledFromOutside(point, process) ? Role::Entry
                    : isInnerParser(point)              ? Role::InnerParser
                                                        : Role::Helper;
  if (role == Role::Helper && hasOuterPoint)
    return std::nullopt;
  const Origin origin =
      findOrigin(planned, call, process.snapshot,
                 recorder.recentInput(process.connection.peerProcess()));
  // An inner function may rightly trust data that the library has made or
  // checked itself.
  const bool isMinor = origin.source.empty();
  if ((role != Role::Entry && (isMinor || origin.isCursor)) ||
      (isMinor &&
       !isWorthSaving(point, planned, *code.signatureOf(point.file, name))))
    return std::nullopt;
  if (point.snapshots == 0) {
    // The first helper to get the data is the outermost.
    if (role == Role::Helper && !helpersSources.insert(origin.source).second)
      return std::nullopt;
    const bool isFiller = isMinor && !namesParser(baseName(name));
    const bool hasRoom =
        points < mostPoints && (!isFiller || minorPoints < mostMinorPoints);
    if (!hasRoom)
      reachedLimit = points < mostPoints
                         ? fmt::format("{} points that have no data from "
                                       "outside and are not named as parsers",
                                       mostMinorPoints)
                         : fmt::format("{} points", mostPoints);
    point.isBeyondLimit |= !hasRoom;
    if (!hasRoom)
      return std::nullopt;
    ++points;
    minorPoints += isFiller ? 1 : 0;
  }
  if (const Type *result = code.signatureOf(point.file, name)->result;
      !isMinor && result && result->isPointer() &&
      !result->element->members.empty())
    fuzzedTypes.insert(result->element->bareName);
  point.hasOrigin |= !isMinor;
  hasOuterPoint |= !isMinor && role != Role::Helper;
  return CallContext{role, origin.source};
}

} // namespace invivo
