// One bug can show at several lines. These experiments find the others, so that
// it is listed once.
#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/hangs.h"
#include "tools/triage/triage.h"
#include "typesys/inputs/minimiser.h"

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

void resize(std::string &bytes, std::size_t unit, int count) {
  const std::string last = bytes.size() < unit
                               ? std::string(unit, 'a')
                               : bytes.substr(bytes.size() - unit);
  for (; count > 0; --count)
    bytes += last;
  bytes.resize(bytes.size() - std::min(bytes.size(), -count * unit));
}

/// For each of the input's data, the input with that longer by `count`
/// elements.
Texts withEachResized(const Session &session, std::string_view input,
                      int count) {
  Texts inputs;
  if (session.codec) {
    const synthesis::Sequence sequence = session.codec->decode(input);
    for (std::size_t at = 0; at < sequence.calls.size(); ++at)
      for (std::size_t i = 0; i < sequence.calls[at].values.size(); ++i)
        if (const auto &argument =
                session.drivers.all[sequence.calls[at].driver].arguments[i];
            argument.hasContent()) {
          synthesis::Sequence changed = sequence;
          std::string &bytes = changed.calls[at].values[i].bytes;
          bytes = std::string(contentOf(argument, changed.calls[at].values[i]));
          resize(bytes, argument.elementSize, count);
          inputs.push_back(session.codec->encode(changed));
        }
  }
  const Layout &layout = session.plan.layout;
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (layout[i].hasContent()) {
      Texts fields = fieldsOf(layout, input, session.captured);
      resize(fields[i], layout[i].elementSize, count);
      inputs.push_back(encodeInput(fields));
    }
  return inputs;
}

/// Where nothing bounds a length, each element more or less moves the overflow
/// to the next access, with no clean run in between.
std::vector<Finding> findNeighbours(Session &session, std::string_view input,
                                    const Finding &finding) {
  constexpr int mostSteps = 8;
  const std::string victim = describeVictim(session);
  const sandbox::Access access = session.execution.fault.access;
  // A helper may make the copy that its caller terminates.
  const bool mayBeInHelper =
      access == sandbox::Access::Write && !victim.empty();
  const std::uint64_t size = sizeOfVictim(session);
  std::vector<Finding> neighbours;
  const std::size_t dataCount = withEachResized(session, input, 0).size();
  for (const int direction : {-1, 1})
    for (std::size_t i = 0; i < dataCount; ++i) {
      std::vector<Finding> walk = {finding};
      for (int step = 1; step <= mostSteps; ++step) {
        session.run(withEachResized(session, input, direction * step)[i]);
        auto other = identifyFault(session);
        if (!other || other->kind != finding.kind ||
            (other->function != finding.function && !mayBeInHelper) ||
            session.execution.fault.access != access ||
            describeVictim(session) != victim)
          break;
        if (other->id == walk.back().id)
          continue;
        // In a buffer that keeps its size, one overflow never moves back.
        if (sizeOfVictim(session) == size &&
            std::ranges::count(walk, other->id, &Finding::id) > 0)
          return {};
        walk.push_back(std::move(*other));
      }
      neighbours.insert(neighbours.end(), walk.begin() + 1, walk.end());
    }
  return neighbours;
}

/// Who has ignored a failure is not known, so the few calls nearest to it stand
/// for that. A null pointer, though, is for its own user to check.
std::string identifyFailure(const Identity &identity, Stack failed,
                            const Finding &finding) {
  constexpr std::size_t mostCalls = 3;
  std::string cause =
      "failure for " + (finding.kind == "segv" ? finding.function : "");
  for (std::size_t i = 0; i < std::min(failed.size(), mostCalls); ++i) {
    cause = identity.idOfCause(cause, failed.subspan(i));
    if (demangled(failed[i]->function) == finding.function)
      break;
  }
  return failed.empty() ? "" : cause;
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
  if (finding.failingAllocation != 0) {
    const sandbox::FaultDetails atAllocation{sandbox::Fault::Leak};
    const Identity identity{atAllocation, session.files,
                            session.plan.point.linkageName};
    const auto failed = session.stacks.read(session.heap.watch.failed);
    return add(
        identifyFailure(identity, identity.withoutAllocators(failed), finding));
  }
  if (!finding.kind.ends_with("buffer-overflow"))
    return;
  // Whichever is found first, the ID is that of the first line.
  Finding first = finding;
  for (const Finding &other : findNeighbours(session, input, finding)) {
    add(other.id);
    for (const Alias &alias : other.aliases)
      if (std::ranges::count(finding.aliases, alias.id, &Alias::id) == 0)
        finding.aliases.push_back(alias);
    first = other.line < first.line ? other : first;
  }
  finding.adoptId(first.id);
}

} // namespace invivo::worker
