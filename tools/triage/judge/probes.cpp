// Tries each guess about an argument before it is trusted.
#include "typesys/inference/probes.h"
#include "tools/triage/judge/doubts.h"
#include "tools/triage/judge/verdict.h"

#include <gsl/util>

#include <span>

namespace invivo::worker {
namespace {

using sandbox::Ending;

class Prober {
public:
  Prober(Session &session, std::size_t index)
      : session(session), index(index), field(session.plan.layout[index]),
        probes(probesFor(session.plan.layout, session.captured, index)) {}

  /// The first input that shows the field to be wrong, with the reason as its
  /// doubt.
  std::optional<Finding> refute() {
    // A declared length is only wrong if it counts larger units. So the block
    // gets almost twice the size, and a real bug's small overflow does not
    // refute the length.
    const std::uint64_t size = session.captured[index].size();
    if (auto finding =
            faultOf(session.seed(), field.isGuess ? 0 : slackFor(size))) {
      finding->verdict.doubt = fmt::format(
          "the captured call itself only fails once '{}' has the size that was "
          "assumed, so that guess may be wrong",
          field.name);
      finding->verdict.repair = findUnits(size);
      return finding;
    }
    if (field.isGiven && !field.isGuess)
      return std::nullopt;
    auto finding = field.isGuess ? failsOnChanges() : assertsItsLength();
    if (finding)
      finding->verdict.doubt = fmt::format(
          "the call fails on trivial changes to '{}', so the guess may be "
          "wrong that it is free to change",
          field.name);
    return finding;
  }

private:
  static std::uint64_t slackFor(std::uint64_t size) {
    return std::max<std::uint64_t>(size, 2) - 1;
  }

  /// The least multiple of its size with which the captured call is clean.
  std::optional<Repair> findUnits(std::uint64_t size) {
    if (field.kind != Field::Kind::Buffer || field.ties.size() != 1 ||
        field.ties.front().measure != Tie::Measure::Length ||
        !field.elementRules.empty() || field.elementSize != 1)
      return std::nullopt;
    constexpr std::uint64_t largestUnit = 16;
    for (std::uint64_t unit = 2; unit <= largestUnit; ++unit)
      if (!faultOf(session.seed(), (unit - 1) * size))
        // A call that needs just a byte or two more has some other reason.
        return faultOf(session.seed(), (unit - 1) * size - std::min(size, unit))
                   ? std::optional<Repair>(
                         {Repair::Kind::LargerUnits, field.name, unit})
                   : std::nullopt;
    return std::nullopt;
  }

  std::optional<Finding> faultOf(const std::string &input,
                                 std::uint64_t slack = 0) {
    session.runWithOnly(index, input, slack);
    auto finding = identifyFault(session);
    if (finding)
      finding->input = input;
    return finding;
  }

  std::optional<Finding> failsOnChanges() {
    std::vector<Finding> faults;
    for (const std::string &input : probes.inputs) {
      if (auto finding = faultOf(input))
        faults.push_back(std::move(*finding));
      if (faults.size() > probes.tolerated)
        return faults.front();
    }
    return std::nullopt;
  }

  /// Finds an assertion that rejects any other length, as for a key of a fixed
  /// size.
  std::optional<Finding> assertsItsLength() {
    std::optional<Finding> finding;
    for (const std::string &input :
         std::span(probes.inputs).first(probes.resized))
      if (finding = faultOf(input);
          !finding || !isAssertionOfPoint(session, *finding))
        return std::nullopt;
    return finding;
  }

  Session &session;
  std::size_t index;
  const Field &field;
  const Probes probes;
};

} // namespace

ProbeTask::Answer probe(Session &session) {
  const Plan &plan = session.plan;
  session.sandbox.setUntil({});
  const auto goOnAgain =
      gsl::finally([&] { session.sandbox.setUntil(plan.until); });
  if (session.runUnchanged().ending == Ending::Faulted) {
    session.insistOnOptimised();
    return {};
  }
  for (std::size_t i = 0; i < plan.layout.size(); ++i)
    if (plan.layout[i].needsProbes())
      if (auto finding = Prober(session, i).refute()) {
        session.insistOnOptimised();
        return {plan.layout[i].name, std::move(finding)};
      }
  return {};
}

} // namespace invivo::worker
