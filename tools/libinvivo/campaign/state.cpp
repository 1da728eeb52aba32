#include "tools/libinvivo/campaign/state.h"

namespace invivo::campaign {

void State::note(const std::string &text) {
  if (std::ranges::count(summary.notes, text) > 0)
    return;
  summary.notes.push_back(text);
  observer.onNote(text);
}

void State::noteSkipped(const Plan &plan, const std::string &reason) {
  note(fmt::format("skipped a snapshot of '{}': {}", plan.function, reason));
}

tl::unexpected<Error> State::nothingExecuted() const {
  return fail("nothing in '{}' was executed{}", image.path.string(),
              summary.notes.empty() ? "" : ", for the reasons above");
}

void State::showProgress(Progress::Phase phase, const Plan &plan,
                         const worker::Status &status,
                         std::uint64_t edges) const {
  observer.onProgress({phase, plan.function, status.compiledFiles,
                       image.snapshots[plan.snapshot].files.size(),
                       summary.executions, summary.seconds,
                       summary.findings.size(), edges});
}

Result<> State::saveSummary() {
  savedAtSeconds = summary.seconds;
  for (PointSummary &point : summary.points)
    point.corpus =
        worker::listInputs(output.path() / point.corpusFolder).size();
  return output.saveSummary(summary);
}

} // namespace invivo::campaign
