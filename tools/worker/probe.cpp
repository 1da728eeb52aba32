// Tries each guess about an argument before it is trusted.
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"
#include "typesys/inference/probes.h"

#include <gsl/util>

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// The first input that shows the field's guess to be wrong, with the reason as
/// its doubt.
std::optional<Finding> refute(Session &session, std::size_t index) {
  const Request &request = session.request;
  const Field &field = request.plan.layout[index];
  const auto faultOf = [&](const std::string &input) {
    session.runWithOnly(index, input);
    auto finding = identifyFault(session);
    if (finding)
      finding->input = input;
    return finding;
  };
  if (auto finding = faultOf(session.seed())) {
    finding->doubt = fmt::format(
        "the captured call itself only fails once '{}' has the size that "
        "was assumed, so that guess may be wrong",
        field.name);
    return finding;
  }
  const Probes probes = probesFor(request.plan.layout, request.captured, index);
  std::vector<Finding> faults;
  for (const std::string &input : probes.inputs) {
    if (auto finding = faultOf(input))
      faults.push_back(std::move(*finding));
    if (faults.size() > probes.tolerated) {
      faults.front().doubt =
          fmt::format("the call fails on trivial changes to '{}', so the "
                      "guess may be wrong that it is free to change",
                      field.name);
      return faults.front();
    }
  }
  return std::nullopt;
}

} // namespace

Reply probe(Session &session) {
  const Plan &plan = session.request.plan;
  sandbox::Sandbox::setUntil({});
  const auto goOnAgain =
      gsl::finally([&] { sandbox::Sandbox::setUntil(plan.until); });
  if (session.runUnchanged().ending == Ending::Faulted)
    return {};
  for (std::size_t i = 0; i < plan.layout.size(); ++i)
    if (plan.layout[i].isGuess)
      if (auto finding = refute(session, i))
        return {.finding = std::move(finding), .refuted = plan.layout[i].name};
  return {};
}

std::string doubtFromGuess(Session &session, const std::string &input,
                           const Finding &finding) {
  const auto refutation = probe(session).finding;
  return refutation &&
                 (refutation->id == finding.id || refutation->input == input)
             ? refutation->doubt
             : "";
}

} // namespace invivo::worker
