#include "tools/engine/jobs/jobs.h"
#include "tools/engine/new_code/new_code.h"

namespace invivo {

Result<std::vector<Replay>> replayInputs(JobOptions options) {
  // The data is taken out of the options, which every worker gets a copy of.
  const Texts data = std::exchange(options.data, {});
  const std::vector<Image> images = INVIVO_TRY(openToRun(
      {options.image}, options.code, options.exclude, options.onNote));
  const Replayer replayer = INVIVO_TRY(Replayer::open(options, images.front()));
  std::vector<Replay> replays;
  if (options.inputs.empty() && data.empty())
    replays.push_back(INVIVO_TRY(replayer.runCapturedCall()));
  for (const std::string &input : options.inputs)
    replays.push_back(INVIVO_TRY(replayer.runInput(input)));
  for (std::size_t i = 0; i < data.size(); ++i) {
    const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
    const Path file = scratch.path() / fmt::format("data-{}", i);
    INVIVO_TRY(writeFile(file, data[i], Readers::Owner, Flush::No));
    Replay &replay = replays.emplace_back(INVIVO_TRY(replayer.runInput(file)));
    replay.input = fmt::format("data[{}]", i);
    if (replay.finding)
      replay.finding->inputFile = replay.input;
  }
  return replays;
}

} // namespace invivo
