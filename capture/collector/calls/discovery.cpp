#include "capture/collector/calls/discovery.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/process/process_state.h"
#include "capture/image/queries/native_symbols.h"
#include "typesys/inference/entrances.h"
#include "typesys/inference/held_data.h"
#include "typesys/inference/inference.h"
#include "typesys/inputs/captured_fields.h"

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
    const std::string &name = point.function.linkageName;
    if (signature && code.isUsedByHost(name)) {
      point.entrance = findEntrance(code.program, point.file, name,
                                    baseName(name), false, fuzzedTypes, true);
      point.mayHoldData = mayHoldData(*signature);
    }
    point.takesData =
        signature &&
        (mayTakeData(*signature) || point.mayHoldData ||
         (point.entrance && point.entrance->way != Entrance::Way::Other));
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
                               point.isSaved && !point.isTentative, fuzzedTypes,
                               recorder.mayHaveReadStandardInput);
  if (!entrance)
    return std::nullopt;
  entrance->linkageName = name;
  entrance->file = point.function.file;
  if (point.isTentative)
    return entrance;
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

bool Discovery::isLibrarysMemory(const WaitingProcess &process,
                                 Address address) {
  Snapshot heap;
  std::vector<AddressRange> poisoned;
  const HeapBlock *block = process.readHeap(address, heap, poisoned)
                               ? heap.liveBlockAt(address)
                               : nullptr;
  const Mapping *mapping =
      process.snapshot.mappingAt(block ? block->allocatedBy : address);
  if (!mapping || !block)
    return mapping &&
           mapping->path ==
               process.snapshot.mappingAt(process.state.pointTable)->path &&
           mapping->path != programOf(process.connection.peerProcess());
  const LoadedModule module{.path = mapping->path,
                            .base = process.baseOfModuleAt(block->allocatedBy)};
  if (!isSystem(module))
    for (const StackFrame &frame :
         symbolizer.symbolize(module, block->allocatedBy - 1))
      if (!isStandardHeader(frame.file))
        return code.isHosts(frame.function) == false;
  return false;
}

bool Discovery::wasHandedOver(const CandidatePoint &point, const LiveCall &call,
                              const Layout &layout, int process) {
  constexpr std::uint64_t mostCompared = 16;
  bool wasHad = false;
  for (const Field &field : layout) {
    const Address start =
        field.isInMemory() || field.kind == Field::Kind::Output
            ? capturedStart(field, call).value_or(0)
            : 0;
    if (!call.holds(start, 1))
      continue;
    const std::string bytes =
        call.read({start, std::min(start + mostCompared,
                                   call.extentOf(start).range.end)});
    const auto &[first, earlier] =
        handedOver.try_emplace({process, start}, &point, bytes).first->second;
    // A parser's caller may have put new data in the same place.
    wasHad |=
        first != &point && (bytes == earlier ||
                            !namesParser(baseName(point.function.linkageName)));
  }
  return wasHad;
}

bool Discovery::admit(CandidatePoint &point, bool isFiller) {
  std::size_t &fillers = point.isTentative ? tentativePoints : minorPoints;
  const bool hasRoom =
      points < mostPoints &&
      (!isFiller ||
       fillers < (point.isTentative ? mostTentativePoints : mostMinorPoints));
  if (!hasRoom && !point.isTentative)
    reachedLimit = points < mostPoints
                       ? fmt::format("{} points that have no data from "
                                     "outside and are not named as parsers",
                                     mostMinorPoints)
                       : fmt::format("{} points", mostPoints);
  point.isBeyondLimit |= !hasRoom;
  points += hasRoom ? 1 : 0;
  fillers += hasRoom && isFiller ? 1 : 0;
  return hasRoom;
}

std::optional<CallContext>
Discovery::judgeHeldData(CandidatePoint &point, const WaitingProcess &process,
                         const LiveCall &call, PlannedCall &planned) {
  using Way = Entrance::Way;
  const std::string &name = point.function.linkageName;
  const Way way = point.entrance ? point.entrance->way : Way::Other;
  if ((!point.mayHoldData && way == Way::Other) || point.comesLater ||
      !isCalledFromOutside(point, process))
    return std::nullopt;
  const bool isParser = namesParser(baseName(name));
  CapturedFields held = findHeldData(
      *code.signatureOf(point.file, name), call,
      {[&](Address address) { return isLibrarysMemory(process, address); }},
      isParser ? Structs::All : Structs::Buffers);
  // What has been read from a stream is no longer in it.
  point.comesLater =
      way != Way::Stream && point.snapshots == 0 &&
      wasHandedOver(point, call, held.layout, process.connection.peerProcess());
  if (held.layout.empty() && way != Way::Other && way != Way::Number)
    held = findUnreadFiles(call);
  // A callback's own variables, and numbers, are only known to a campaign.
  if (point.comesLater ||
      (held.layout.empty() &&
       (point.snapshots > 0 || (way != Way::Callback && way != Way::Number))))
    return std::nullopt;
  planned = {};
  if (!held.layout.empty())
    planned = {{held.layout.front()}, {held.captured.front()}};
  const Origin origin =
      findOrigin(planned, call, process.snapshot, recentInput(process));
  if (point.snapshots == 0) {
    point.isTentative = true;
    if (!admit(point, !isParser && way != Way::Stream))
      return std::nullopt;
  }
  point.hasOrigin |= !origin.source.empty();
  return CallContext{Role::Entry, origin.source};
}

std::optional<CallContext> Discovery::judge(CandidatePoint &point,
                                            const WaitingProcess &process,
                                            const LiveCall &call,
                                            PlannedCall &planned) {
  const std::string &name = point.function.linkageName;
  if (std::ranges::all_of(planned.layout, [](const Field &field) {
        return field.kind == Field::Kind::Number;
      })) {
    auto context = judgeHeldData(point, process, call, planned);
    point.emptyLooks += context ? 0 : 1;
    return context;
  }
  wasHandedOver(point, call, planned.layout, process.connection.peerProcess());
  if (planned.layout.front().isExternal() &&
      !meetsOwnConditions(*code.signatureOf(point.file, name), call))
    return std::nullopt;
  const Role role = isCalledFromOutside(point, process) ? Role::Entry
                    : isInnerParser(point)              ? Role::InnerParser
                                                        : Role::Helper;
  if (role == Role::Helper && hasOuterPoint)
    return std::nullopt;
  const Origin origin =
      findOrigin(planned, call, process.snapshot, recentInput(process));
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
    point.isTentative = false;
    if (!admit(point, isMinor && !namesParser(baseName(name))))
      return std::nullopt;
  }
  point.isTentative = false;
  if (const Type *result = code.signatureOf(point.file, name)->result;
      !isMinor && result && result->isPointer() &&
      !result->element->members.empty())
    fuzzedTypes.insert(result->element->bareName);
  point.hasOrigin |= !isMinor;
  hasOuterPoint |= !isMinor && role != Role::Helper;
  return CallContext{role, origin.source};
}

RecentInput Discovery::recentInput(const WaitingProcess &process) {
  const int id = process.connection.peerProcess();
  RecentInput recent = recorder.recentInput(id);
  recent.received = activity.withTraffic(
      [&](Traffic &traffic) { return traffic.received[id]; });
  return recent;
}

} // namespace invivo
