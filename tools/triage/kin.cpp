// One bug can show at several lines. These experiments find the others, so that
// it is listed once.
#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/hangs.h"
#include "tools/triage/judge/data.h"
#include "tools/triage/triage.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

/// What the last execution has overflowed, in terms that do not depend on its
/// size.
std::string describeVictim(const Session &session) {
  const sandbox::Diagnosis diagnosis = session.sandbox.diagnose();
  const auto &block = diagnosis.block;
  return diagnosis.variable ? diagnosis.variable->name
         : diagnosis.global ? diagnosis.global->name
         : !block           ? ""
         : block->captured
             ? std::to_string(block->range.begin)
             : fmt::format("{} {}", block->caller, block->ordinal);
}

std::uint64_t sizeOfVictim(const Session &session) {
  const auto block = session.sandbox.diagnose().block;
  return block ? block->range.size() : 0;
}

/// Repeats or removes the elements that end `back` elements before its end.
void resize(std::string &bytes, std::size_t unit, std::size_t back, int count) {
  const std::size_t end = bytes.size() - std::min(bytes.size(), back * unit);
  const std::string last =
      end < unit ? std::string(unit, 'a') : bytes.substr(end - unit, unit);
  for (; count > 0; --count)
    bytes.insert(end, last);
  const std::size_t removed = std::min(end, -count * unit);
  bytes.erase(end - removed, removed);
}

/// Where nothing bounds a length, each element more or less moves the overflow
/// to the next access, with no clean run in between.
class Neighbours {
public:
  /// Right after the finding's execution.
  Neighbours(Session &session, const Finding &finding)
      : session(session), finding(finding) {}

  std::vector<Finding> find(std::string_view input) && {
    constexpr std::size_t mostSpots = 16;
    for (const Datum &datum : dataOf(session, input))
      for (const int direction : {-1, 1}) {
        add(walk(datum, 0, direction));
        // A field in the middle is what has a length if it makes no difference
        // which of three elements goes. A tag or a separator is no such field.
        // Reads are left out, as moving what follows the field changes them
        // all.
        const std::size_t count = access == sandbox::Access::Write
                                      ? datum.bytes.size() / datum.elementSize
                                      : 0;
        for (std::size_t back = 1; back + 3 <= count;
             back += count / mostSpots + 1)
          if (const auto first = walk(datum, back, direction);
              !first.empty() &&
              isSame(first, walk(datum, back + 1, direction)) &&
              isSame(first, walk(datum, back + 2, direction)))
            add(first);
      }
    return hasMovedBack ? std::vector<Finding>() : std::move(found);
  }

private:
  static bool isSame(const std::vector<Finding> &one,
                     const std::vector<Finding> &other) {
    return std::ranges::equal(one, other, {}, &Finding::id, &Finding::id);
  }

  void add(const std::vector<Finding> &met) {
    found.insert(found.end(), met.begin(), met.end());
  }

  bool isAlike(const Finding &other) const {
    // A helper may make the copy that its caller terminates.
    return other.kind == finding.kind &&
           (other.function == finding.function ||
            (access == sandbox::Access::Write && !victim.empty())) &&
           session.execution.fault.access == access &&
           describeVictim(session) == victim;
  }

  /// The other faults that it meets.
  std::vector<Finding> walk(const Datum &datum, std::size_t back,
                            int direction) {
    constexpr int mostSteps = 8;
    std::vector<Finding> met = {finding};
    for (int step = 1; step <= mostSteps; ++step) {
      std::string bytes = datum.bytes;
      resize(bytes, datum.elementSize, back, direction * step);
      session.run(datum.inputWith(std::move(bytes)));
      auto other = identifyFault(session);
      if (!other || !isAlike(*other))
        break;
      if (other->id == met.back().id)
        continue;
      // In a buffer that keeps its size, one overflow never moves back.
      if (sizeOfVictim(session) == size &&
          std::ranges::count(met, other->id, &Finding::id) > 0) {
        hasMovedBack |= back == 0;
        return {};
      }
      met.push_back(std::move(*other));
    }
    return {met.begin() + 1, met.end()};
  }

  Session &session;
  const Finding &finding;
  const std::string victim = describeVictim(session);
  const std::uint64_t size = sizeOfVictim(session);
  const sandbox::Access access = session.execution.fault.access;
  std::vector<Finding> found;
  bool hasMovedBack = false;
};

/// Who has misused an allocation is not known, so the few calls nearest to it
/// stand for that, up to any of the function `last`.
std::string identifyAllocation(Session &session, const sandbox::Trace &trace,
                               std::string cause,
                               const std::string &last = {}) {
  constexpr std::size_t mostCalls = 3;
  const sandbox::FaultDetails atAllocation{sandbox::Fault::Leak};
  const Identity identity{atAllocation, session.files,
                          session.plan.point.linkageName};
  const auto frames = session.stacks.read(trace);
  const Stack calls = identity.withoutAllocators(frames);
  for (std::size_t i = 0; i < std::min(calls.size(), mostCalls); ++i) {
    cause = identity.idOfCause(cause, calls.subspan(i));
    if (demangled(calls[i]->function) == last)
      break;
  }
  return calls.empty() ? "" : cause;
}

/// A string that has room for its terminator and lacks it is the fault of its
/// writer, whoever reads it. Empty for any other overflow.
std::string identifyUnterminated(Session &session, Reproducer &reproducer,
                                 std::string_view input,
                                 const Finding &finding) {
  const sandbox::FaultDetails &fault = session.execution.fault;
  const auto block = session.sandbox.diagnose().block;
  if (!fault.function || !readsToTerminator(fault.function) ||
      fault.access != sandbox::Access::Read || !block || block->captured ||
      block->range.size() == 0 ||
      *pointerAt(block->range.end - 1) != sandbox::Heap::freshByte)
    return {};
  const auto stopWatching = gsl::finally([&] { session.heap.watch.block = 0; });
  session.heap.watch.block = block->range.begin;
  return reproducer.findLike(finding, input)
             ? identifyAllocation(session, session.heap.watch.allocated,
                                  "unterminated")
             : "";
}

/// All uses of one variable, of one unfilled buffer or of one forgotten member
/// are one bug.
std::string identifyOrigin(Session &session, std::string_view input) {
  const auto spared = VariedRuns(session, input).findOrigin();
  if (!spared)
    return {};
  const sandbox::Variations::Origin &origin = session.variations.origin;
  const auto frames = session.stacks.read(origin.trace);
  if (origin.name && !frames.empty())
    return identityIn(session).idOfCause(fmt::format("unset {}", origin.name),
                                         Stack(frames).first(1));
  return identifyAllocation(session, origin.trace,
                            fmt::format("unset {}", spared->begin));
}

/// The ID of an earlier write beyond a member or a container's size, which may
/// well have led to the finding. For another such fault, only one in the same
/// function counts, up to the end of its line: `a[i]++` reads first.
std::string identifyEarlierWrite(Session &session, Reproducer &reproducer,
                                 std::string_view input,
                                 const Finding &finding) {
  const sandbox::Places places = session.run(input).undefined;
  const sandbox::Places usual = session.runUnchanged().undefined;
  bool hasReachedLine = false;
  for (const Address place : places.all()) {
    const auto fault = reproducer.findUndefined(input, place);
    if (!fault || !fault->isOutOfBounds())
      continue;
    const bool isAtLine = fault->isAt(finding);
    hasReachedLine |= isAtLine;
    const bool mayBeCause =
        !hasReachedLine && std::ranges::count(usual.all(), place) == 0 &&
        (!finding.isSilent() || fault->function == finding.function);
    if ((isAtLine || mayBeCause) && !fault->isDoubtful() &&
        session.execution.fault.access == sandbox::Access::Write)
      return fault->id;
  }
  return {};
}

} // namespace

void addKin(Session &session, Reproducer &reproducer, std::string_view input,
            Finding &finding) {
  const auto add = [&](const std::string &id) {
    if (!id.empty() && !finding.ownIds().contains(id))
      finding.aliases.push_back({.id = id, .isCause = true});
  };
  if (!reproducer.findLike(finding, input))
    return;
  if (finding.kind == "leak")
    return add(reproducer.leaks().identifyExit(input));
  if (finding.isUninitialised())
    return add(identifyOrigin(session, input));
  // A function that lets its numbers grow does so at many lines.
  if (finding.isUndefined() && !session.plan.checksUndefined)
    return add(
        functionWideId(finding, session.stacks.read(session.execution.trace)));
  if (finding.isOutOfBounds() ||
      (!finding.isUndefined() && session.execution.undefined.count > 0)) {
    add(identifyEarlierWrite(session, reproducer, input, finding));
    session.run(input);
  }
  // A null pointer is for its own user to check.
  if (finding.failingAllocation != 0)
    return add(identifyAllocation(
        session, session.heap.watch.failed,
        "failure for " + (finding.kind == "segv" ? finding.function : ""),
        finding.function));
  if (!finding.kind.ends_with("buffer-overflow"))
    return;
  add(identifyUnterminated(session, reproducer, input, finding));
  // Whichever is found first, the ID is that of the first line.
  Finding first = finding;
  for (const Finding &other : Neighbours(session, finding).find(input)) {
    add(other.id);
    for (const Alias &alias : other.aliases)
      if (std::ranges::count(finding.aliases, alias.id, &Alias::id) == 0)
        finding.aliases.push_back(alias);
    first = other.line < first.line ? other : first;
  }
  finding.adoptId(first.id);
}

} // namespace invivo::worker
