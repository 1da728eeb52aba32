#include "capture/collector/code/no_points.h"

#include "capture/collector/code/function_names.h"

#include <fmt/format.h>

#include <algorithm>

namespace invivo {

std::string explainLackOfPoints(const std::string &host,
                                std::vector<Entrance> entrances) {
  constexpr std::size_t mostNamed = 5;
  std::string text = fmt::format(
      "no point was discovered: '{}' gave no function of a library what is "
      "clearly a buffer, string, file or stream; check that it has an input "
      "and loads the library that invivo-cc built, or say what to fuzz with "
      "--point and --constraint, or --config",
      host);
  std::ranges::sort(entrances, {}, [](const Entrance &one) {
    return std::pair(!one.isCertain, one.linkageName);
  });
  for (std::size_t i = 0; i < std::min(entrances.size(), mostNamed); ++i)
    text += fmt::format("\n'{}' was not fuzzed: {}; {}",
                        qualifiedName(entrances[i].linkageName),
                        entrances[i].reason, entrances[i].remedy);
  return text;
}

} // namespace invivo
