// A hundred campaigns, cancelled or dropped at every stage, leave nothing.
#include "expect.h"

#include <malloc.h>
#include <sys/prctl.h>
#include <sys/wait.h>

#include <filesystem>
#include <fstream>

namespace api = invivo::api;

namespace {

constexpr int together = 4;

std::ptrdiff_t countEntries(const char *folder) {
  return std::distance(std::filesystem::directory_iterator(folder), {});
}

/// The handlers, the ignored signals and the threads.
std::string describeProcess() {
  std::ifstream status("/proc/self/status");
  std::string text;
  for (std::string line; std::getline(status, line);)
    for (const char *key : {"SigCgt", "SigIgn", "SigBlk", "Threads"})
      if (line.rfind(key, 0) == 0)
        text += line;
  return text;
}

void cancelSome(int round) {
  std::vector<api::Task<api::Results>> campaigns;
  for (int i = 0; i < together; ++i) {
    api::CampaignOptions options;
    options.images = {"image.ivi"};
    options.output = "out" + std::to_string(i);
    campaigns.push_back(api::fuzz(options));
  }
  // At once, while it starts, or while it fuzzes.
  bool isFuzzing = false;
  api::Observer observer;
  observer.onProgress = [&](const api::Progress &progress) {
    isFuzzing |= progress.executions > 0;
  };
  if (round % 3 == 1)
    campaigns[0].poll(observer, 5 * round);
  while (round % 3 == 2 && !isFuzzing)
    EXPECT(!campaigns[0].poll(observer, -1));
  campaigns[0].cancel();
  campaigns[1].cancel();
  const auto results = campaigns[0].wait();
  EXPECT(results
             ? results->executions > 0
             : !isFuzzing && results.error().message.find("interrupted") == 0);
}

void cancelCapture() {
  api::CaptureOptions options;
  options.command = {"sh", "-c", "sleep 200 & echo >started; wait"};
  auto capture = api::capture(options);
  while (!std::filesystem::exists("started"))
    capture.poll({}, 10);
  capture.cancel();
  EXPECT(capture.wait().error().message.find("interrupted") !=
         std::string::npos);
  // Not even the shell's child is left.
  EXPECT(waitpid(-1, nullptr, WNOHANG) == -1);
}

} // namespace

int main() {
  // So that a process which outlives its parent shows as ours.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  cancelCapture();
  const std::string process = describeProcess();
  const auto descriptors = countEntries("/proc/self/fd");
  const std::size_t bytes = mallinfo2().uordblks;
  for (int round = 0; round < 100 / together; ++round)
    cancelSome(round);
  EXPECT(mallinfo2().uordblks == bytes);
  EXPECT(waitpid(-1, nullptr, WNOHANG) == -1);
  EXPECT(countEntries("/proc/self/fd") == descriptors);
  EXPECT(countEntries("scratch") == 0);
  EXPECT(describeProcess() == process);
}
