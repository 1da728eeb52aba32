// Lets inputs flow between a program's input and the calls that get their data
// from it.
#include "tools/engine/jobs/campaign/stages.h"
#include "typesys/inputs/difference.h"

namespace invivo::campaign {
namespace {

/// Where one of a program's files has the data of a call.
struct Bridge {
  const Target *program = nullptr;
  std::size_t file = 0;
  std::size_t at = 0;
  std::size_t size = 0;
};

std::optional<Bridge> findBridge(const Target &program, const Target &call) {
  // Anything shorter is found by chance.
  constexpr std::size_t shortest = 12;
  if (!program.obstacle.empty() || !call.obstacle.empty() ||
      call.captured.empty() || !call.plan.layout.front().hasContent())
    return std::nullopt;
  const std::string &data = call.captured.front();
  for (std::size_t i = 0; i < program.captured.size(); ++i)
    if (const auto place = findStretch(program.captured[i], data);
        place && program.plan.layout[i].isExternal() &&
        (place->second >= shortest || data == program.captured[i]))
      return Bridge{&program, i, place->first, place->second};
  return std::nullopt;
}

std::string asInputOfProgram(const Bridge &bridge, std::string_view input) {
  Texts fields = bridge.program->captured;
  fields[bridge.file].replace(bridge.at, bridge.size,
                              input.substr(0, input.find(fieldSeparator)));
  return encodeInput(bridge.program->plan.layout, fields,
                     bridge.program->captured);
}

std::string asInputOfCall(const Bridge &bridge, std::string_view input) {
  std::string_view file;
  splitInput(bridge.program->captured.size() + 1, input, {},
             [&](std::size_t i, std::string_view bytes) {
               file = i == bridge.file ? bytes : file;
             });
  const bool goesToEnd =
      bridge.at + bridge.size == bridge.program->captured[bridge.file].size();
  return std::string(file.substr(std::min(bridge.at, file.size()),
                                 goesToEnd ? file.size() : bridge.size));
}

} // namespace

Result<std::optional<Path>> gatherFlows(State &state, Job &job) {
  constexpr std::size_t mostInSlice = 1024;
  const bool isProgram = job.target.plan.isOfInputs();
  const Path folder =
      state.scratch / fmt::format("flows-{}", state.stored.slices);
  std::size_t count = 0;
  for (const FuzzedPoint &other : state.points) {
    if (other.synthesis || job.point.synthesis ||
        other.readiness != Readiness::Yes ||
        other.plan().isOfInputs() == isProgram)
      continue;
    std::optional<Bridge> bridge;
    for (const Target &target : other.targets)
      if (!bridge)
        bridge = isProgram ? findBridge(job.target, target)
                           : findBridge(target, job.target);
    for (const std::string &name : bridge ? other.corpus.names() : Names()) {
      if (count == mostInSlice || !job.offered.insert(name).second)
        continue;
      const std::string own =
          readFile(other.corpus.path() / name, maxInputSize).value_or("");
      const std::string input = isProgram ? asInputOfProgram(*bridge, own)
                                          : asInputOfCall(*bridge, own);
      if (!input.empty() && input.size() <= job.point.maxLength) {
        INVIVO_TRY(addInput(folder, input));
        ++count;
      }
    }
  }
  return count > 0 ? std::optional(folder) : std::nullopt;
}

} // namespace invivo::campaign
