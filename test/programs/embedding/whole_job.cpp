// Every step of the API, in an ill-mannered program: it has threads and another
// LLVM, ignores its children and blocks every signal.
#include "expect.h"

#include <algorithm>
#include <csignal>
#include <thread>

namespace api = invivo::api;

extern "C" void *createContext() asm("LLVMContextCreate");

namespace {

bool has(const std::vector<std::uint32_t> &lines, std::uint32_t line) {
  return std::binary_search(lines.begin(), lines.end(), line);
}

void captureAndOpen() {
  api::CaptureOptions options;
  options.command = {"sh", "-c", "../bank; echo $WORD; cat; exit 3"};
  options.points = {"ledgerRun"};
  options.workingFolder = "elsewhere";
  options.environment = {{"WORD", "word"}};
  options.inputFile = "typed";
  options.outputFile = "printed";
  EXPECT(valueOf(api::capture(options).wait()).hostStatus == 3);

  const api::Image image = valueOf(api::openImage({"invivo.ivi", {}}).wait());
  EXPECT(image.points.size() == 1 && image.points[0].function == "ledgerRun");
  const api::Snapshot &call = image.points[0].snapshots.at(0);
  EXPECT(call.arguments.at(1).value == "\"close 2;pay 0 1 75;\"");
  EXPECT(!call.arguments[0].isFuzzed && call.arguments[1].isFuzzed);
  EXPECT(call.constraints.at(0) == "len(script) == length");
  EXPECT(call.callers.at(0).function == "main");
}

void replayData() {
  api::ReplayOptions options;
  options.image = "invivo.ivi";
  options.data = {std::string("\xff\0", 2), "close 3;pay 0 1 1;"};
  const auto replays = valueOf(api::replay(options).wait()).replays;
  EXPECT(!replays.at(0).finding);
  const api::Finding finding = replays.at(1).finding.value_or(api::Finding());
  EXPECT(finding.stacks.at(0).frames.at(0).function == "pay");
  EXPECT(finding.stacks[0].frames[0].line == finding.line);
  EXPECT(finding.stacks.at(1).title == "freed here");
}

void fuzzInto(const std::string &folder) {
  api::CampaignOptions options;
  options.images = {"invivo.ivi"};
  options.output = folder;
  options.runs = 300000;
  options.seed = 1;
  std::string announced;
  bool hasProgress = false;
  api::Observer observer;
  observer.onFinding = [&](const api::Finding &found) { announced = found.id; };
  observer.onProgress = [&](const api::Progress &) { hasProgress = true; };
  const api::Results results = valueOf(api::fuzz(options).wait(observer));
  EXPECT(hasProgress && results.executions == options.runs);
  EXPECT(results.findings.size() == 1 && results.findings[0].id == announced);

  const api::Results stored = valueOf(api::readResults({folder, ""}).wait());
  const api::Finding &finding = stored.findings.at(0);
  EXPECT(finding.report == results.findings[0].report &&
         stored.json == results.json);
  const api::Coverage &lines = stored.coverage.at(0);
  EXPECT(lines.file == finding.file && has(lines.reached, finding.line));
  EXPECT(lines.captured.size() < lines.reached.size());
}

} // namespace

int main() {
  EXPECT(createContext());
  std::signal(SIGCHLD, SIG_IGN);
  sigset_t all{};
  sigfillset(&all);
  sigprocmask(SIG_SETMASK, &all, nullptr);
  captureAndOpen();
  std::thread first(fuzzInto, "first");
  std::thread second(fuzzInto, "second\xff");
  replayData();
  first.join();
  second.join();
}
