#include "tools/triage/judge/reproducer.h"

#include "tools/triage/identity/identity.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;

/// The call that holds the most memory: its bytes, and its last block.
std::pair<std::uint64_t, Address>
findHeaviestCaller(const sandbox::Heap &heap) {
  std::map<std::uint32_t, std::pair<std::uint64_t, Address>> callers;
  std::pair<std::uint64_t, Address> heaviest;
  for (const auto chunks : heap.chunks())
    for (const sandbox::Heap::Chunk &chunk : chunks)
      if (!chunk.isFreed && chunk.ordinal != 0) {
        auto &caller = callers[chunk.caller];
        caller = {caller.first + chunk.size, chunk.address};
        heaviest = std::max(heaviest, caller);
      }
  return heaviest;
}

/// A function that mishandles a capacity of 0 overflows at whichever line
/// writes first, so those faults get one ID. Call it after an execution of the
/// input, which it repeats.
void joinFaultsWithoutRoom(Session &session, std::string_view input,
                           Finding &finding) {
  const Field *output = session.overrunArgument();
  if (!output || output->kind != Field::Kind::Output || session.hasLeftCall())
    return;
  const Layout &layout = session.plan.layout;
  const std::size_t index = output - layout.data();
  const std::string id =
      functionWideId(finding, session.stacks.read(session.execution.trace));
  if (session.lastValues()[index].quantity != 0 || id.empty())
    return;
  const auto overruns = [&](std::string_view data, std::uint64_t capacity) {
    std::vector<std::string> fields = session.fieldsOf(data);
    fields[index] = encodeNumber(*output, capacity);
    session.run(encodeInput(fields));
    return session.overrunArgument() == output;
  };
  // If a capacity of 1 overflows too, it is an off-by-one error, which keeps
  // its own ID.
  if (!overruns(input, 1) && !overruns(session.seed(), 1) &&
      overruns(session.seed(), 0) &&
      functionWideId(finding, session.stacks.read(session.execution.trace)) ==
          id)
    finding.id = id;
  session.run(input);
}

} // namespace

LeakFinder &Reproducer::leaks() {
  return leakFinder ? *leakFinder : leakFinder.emplace(session);
}

std::optional<Finding> Reproducer::findCrash(MaybeInput input) {
  const auto run = [&] {
    input ? session.run(*input) : session.runUnchanged();
  };
  run();
  // Which allocation passes the limit varies with the input, so blame the call
  // that holds the most memory.
  if (session.execution.hasFault(Fault::OutOfMemory))
    if (const auto [bytes, block] = findHeaviestCaller(session.heap);
        bytes > session.execution.fault.size) {
      const Address watched = std::exchange(session.heap.watch.block, block);
      run();
      session.heap.watch.block = watched;
      session.execution.trace = session.heap.watch.allocated;
      session.execution.fault.function = nullptr;
      session.execution.fault.heaviestBytes = bytes;
    }
  auto finding = identifyFault(session);
  if (finding && input)
    joinFaultsWithoutRoom(session, *input, *finding);
  return finding;
}

std::optional<Finding> Reproducer::findUndefined(std::string_view input,
                                                 Address place) {
  session.run(input, {.undefined = place});
  return identifyFault(session);
}

std::optional<Finding> Reproducer::chooseUndefined(std::string_view input,
                                                   const Choice &isWanted) {
  const sandbox::Places places = session.execution.undefined;
  for (const Address place : places.all())
    if (auto finding = findUndefined(input, place);
        finding && isWanted(*finding))
      return finding;
  return std::nullopt;
}

std::optional<Finding> Reproducer::chooseVaried(std::string_view input,
                                                VariedRuns::Subject subject,
                                                const Choice &isWanted) {
  VariedRuns varied(session, input);
  auto finding = varied.find(subject, isWanted);
  decision = varied.decision;
  return finding;
}

std::optional<Finding> Reproducer::findSilent(std::string_view input,
                                              const Choice &isWanted) {
  const bool hasOverflowed = session.run(input).overflows.count > 0;
  auto finding = chooseUndefined(input, isWanted);
  if (!finding)
    finding = chooseVaried(input, VariedRuns::Subject::Memory, isWanted);
  if (!finding && hasOverflowed)
    finding = chooseVaried(input, VariedRuns::Subject::Arithmetic, isWanted);
  return finding;
}

/// A pointer that was never set gives a crash whose cause tells more.
std::optional<Finding> Reproducer::explain(std::string_view input,
                                           Finding crash) {
  if (crash.kind != "segv" || !session.inspects)
    return crash;
  const auto dependsOnFill = [&] {
    const Address address = session.run(input).fault.address;
    return session.run(input, {.variation = {VariedRuns::Subject::Fill}})
               .fault.address != address;
  };
  auto use = chooseVaried(input, VariedRuns::Subject::Memory,
                          [](const Finding &) { return true; });
  if (!use || use->function != crash.function ||
      (use->line != crash.line && !(dependsOnFill() && findLike(*use, input))))
    return findCrash(input);
  use->aliases.push_back({crash.id});
  return use;
}

std::optional<Finding> Reproducer::findLike(const Finding &model,
                                            MaybeInput input) {
  if (!input || (model.kind != "leak" && !model.isSilent()))
    return findCrash(input);
  if (model.kind == "leak")
    return leaks().find(*input);
  const auto isModel = [&](const Finding &one) { return one.isAt(model); };
  if (model.isUninitialised())
    return chooseVaried(*input, VariedRuns::Subject::Memory, isModel);
  if (model.isUndefined() && !session.plan.checksUndefined)
    return chooseVaried(*input, VariedRuns::Subject::Arithmetic, isModel);
  session.run(*input);
  return chooseUndefined(*input, isModel);
}

std::optional<Finding> Reproducer::find(MaybeInput &input) {
  const auto isSought = [&](const Finding &one) {
    return one.ownIds().contains(session.plan.soughtFinding);
  };
  auto crash = findCrash(input);
  const bool hasHung = session.execution.hasRunOutOfTime();
  if (input && !session.plan.soughtFinding.empty() &&
      !(crash && isSought(*crash)) &&
      (session.execution.undefined.count > 0 ||
       (session.inspects && !hasHung))) {
    if (auto sought = hasHung ? chooseUndefined(*input, isSought)
                              : findSilent(*input, isSought))
      return sought;
    crash = findCrash(input);
  }
  if (crash && input)
    return explain(*input, std::move(*crash));
  if (!input || hasHung)
    return crash;
  // Try again without the fake stack, as most of fuzzing runs. That leaves
  // other garbage in locals.
  session.usesFakeStack = 0;
  if (crash = findCrash(input); crash)
    return crash;
  // The real run's own error may depend on where its buffer is, so try the
  // unchanged call too.
  if (*input == session.seed()) {
    session.usesFakeStack = 1;
    if (crash = findCrash({}); crash && crash->isMemoryError) {
      input.reset();
      return crash;
    }
  }
  if (auto leak = leaks().find(*input))
    return leak;
  return findSilent(*input, [](const Finding &) { return true; });
}

} // namespace invivo::worker
