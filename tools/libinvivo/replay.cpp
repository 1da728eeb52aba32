#include "tools/libinvivo/replay.h"

#include "tools/libinvivo/replayer.h"

namespace invivo {

Result<std::vector<ReplayResult>> replay(const ReplayOptions &options) {
  const std::vector<Image> images = INVIVO_TRY(openToRun(
      {options.image}, options.code, options.excluded, options.onNote));
  const Replayer replayer = INVIVO_TRY(Replayer::open(options, images.front()));
  std::vector<ReplayResult> results;
  if (options.inputs.empty())
    results.push_back(INVIVO_TRY(replayer.runCapturedCall()));
  for (const std::string &input : options.inputs)
    results.push_back(INVIVO_TRY(replayer.runInput(input)));
  return results;
}

} // namespace invivo
