#include "tools/commands/lsp/campaign_progress.h"

#include "typesys/support/text.h"

#include <fmt/format.h>

namespace invivo::lsp {
namespace {

unsigned campaigns = 0;

} // namespace

CampaignProgress::CampaignProgress(std::string name, bool isShown)
    : token(fmt::format("invivo-{}", ++campaigns)), name(std::move(name)) {
  if (isShown)
    request(token, "window/workDoneProgress/create", {{"token", token}});
  else
    showMessage(Severity::Info, "fuzzing " + this->name);
}

void CampaignProgress::send(Json value) const {
  if (hasBegun)
    notify("$/progress", {{"token", token}, {"value", std::move(value)}});
}

void CampaignProgress::begin() {
  hasBegun = true;
  send({{"kind", "begin"},
        {"title", "Fuzzing " + printable(name)},
        {"cancellable", true},
        {"percentage", 0}});
}

void CampaignProgress::report(const Progress &progress) {
  const auto now = std::chrono::steady_clock::now();
  if (now < nextReport)
    return;
  nextReport = now + std::chrono::milliseconds(500);
  const double whole = progress.seconds + progress.secondsLeft.value_or(0);
  send({{"kind", "report"},
        {"cancellable", true},
        {"message",
         progress.executions == 0
             ? "compiling"
             : fmt::format("{}, {}, {}", counted(progress.executions, "run"),
                           counted(progress.newLines, "new line"),
                           counted(progress.findings, "finding"))},
        {"percentage",
         whole > 0 ? static_cast<unsigned>(100 * progress.seconds / whole)
                   : 0}});
}

void CampaignProgress::note(const std::string &text) {
  logMessage(text);
  notes += text + '\n';
}

void CampaignProgress::end(const Result<Json> &results,
                           const std::string &report) const {
  send({{"kind", "end"}});
  if (!results) {
    showMessage(Severity::Warning, notes + results.error().message);
    return;
  }
  showMessage(Severity::Info,
              fmt::format("fuzzed {} for {}: {}{}; see {}", name,
                          counted(results->at("executions"), "execution"),
                          counted(results->at("findings").size(), "finding"),
                          results->at("doubtful").empty()
                              ? ""
                              : fmt::format(", {} doubtful",
                                            results->at("doubtful").size()),
                          report));
}

} // namespace invivo::lsp
