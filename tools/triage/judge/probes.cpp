// Tries each guess about an argument before it is trusted.
#include "typesys/inference/probes.h"
#include "tools/triage/judge/experiments.h"

#include <span>

namespace invivo::worker {
namespace {

using sandbox::Ending;

class Prober {
public:
  Prober(Session &session, std::size_t index)
      : session(session), index(index), field(session.plan.layout[index]) {}

  /// The first crash that shows the guess to be wrong.
  std::optional<Finding> refute() {
    // A declared length is only wrong if it counts larger units. So the block
    // gets almost twice the size, and a real bug's small overflow does not
    // refute the length.
    const std::uint64_t size = session.captured[index].size();
    if (auto finding =
            faultOf(session.seed(), field.isGuess ? 0 : slackFor(size))) {
      reason = "the captured call itself only fails once that has the size "
               "that was assumed";
      finding->verdict.repair = findUnits(size);
      return finding;
    }
    if (auto finding = size == 0 ? ignoresLength() : std::nullopt) {
      reason = "the captured call goes beyond a length of 0, and plain text "
               "beyond its own";
      return finding;
    }
    // What came from outside the process could have been anything.
    const bool isFromOutside =
        field.hasContent() &&
        !session.image.contexts[session.plan.snapshot].origin.empty();
    reason = "the call fails on trivial changes";
    return field.isGuess && !isFromOutside ? failsOnChanges() : std::nullopt;
  }

  std::string reason;

private:
  static std::uint64_t slackFor(std::uint64_t size) {
    return std::max<std::uint64_t>(size, 2) - 1;
  }

  /// A length of 0 may stand for that of a string, which no slack shows.
  std::optional<Finding> ignoresLength() {
    constexpr std::size_t elements = 64;
    if (field.kind != Field::Kind::Buffer)
      return std::nullopt;
    Texts fields = session.captured;
    fields[index].assign(elements * field.elementSize, 'a');
    auto finding = faultOf(session.seed());
    return finding && faultOf(encodeInput(fields)) ? finding : std::nullopt;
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

  /// A shallow bug shows on some changes of the content, and a wrong guess on
  /// all. A number need only have one value that is not allowed.
  std::optional<Finding> failsOnChanges() {
    std::optional<Finding> first;
    for (const std::string &input :
         probesFor(session.plan.layout, session.captured, index)) {
      auto finding = faultOf(input);
      if (finding.has_value() != field.hasContent())
        return finding;
      first = first ? first : finding;
    }
    return first;
  }

  Session &session;
  std::size_t index;
  const Field &field;
};

/// The first crash that refutes a guess, and the details for its verdict.
std::optional<std::pair<Finding, Texts>> findRefutation(Session &session) {
  const Layout &layout = session.plan.layout;
  const auto untilReturn = session.endAtReturn();
  if (session.runUnchanged().ending == Ending::Faulted) {
    session.insistOnOptimised();
    return {};
  }
  for (std::size_t i = 0; i < layout.size(); ++i) {
    Prober prober(session, i);
    if (auto finding =
            layout[i].needsProbes() ? prober.refute() : std::nullopt) {
      session.insistOnOptimised();
      return std::pair(std::move(*finding),
                       Texts{layout[i].name, prober.reason});
    }
  }
  return {};
}

} // namespace

ProbeTask::Answer probe(Session &session) {
  auto refutation = findRefutation(session);
  if (!refutation)
    return {};
  auto &[finding, details] = *refutation;
  const std::optional<Repair> repair = finding.verdict.repair;
  finding.verdict = Verdict::of(Assumption::RefutedGuess, "", details);
  finding.verdict.repair = repair;
  return {details.front(), std::move(finding)};
}

Evidence failsInProbe(Suspect &crash) {
  const auto refutation =
      crash.input ? findRefutation(crash.session) : std::nullopt;
  if (!refutation || (refutation->first.id != crash.finding.id &&
                      refutation->first.input != crash.input))
    return {};
  return refutation->second;
}

} // namespace invivo::worker
