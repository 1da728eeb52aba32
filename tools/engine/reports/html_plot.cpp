// Reached lines against the time spent fuzzing.
#include "tools/engine/reports/html.h"

#include <cmath>

namespace invivo {
namespace {

constexpr double width = 900;
constexpr double height = 260;
constexpr double left = 56;
constexpr double right = width - 24;
constexpr double top = 12;
constexpr double bottom = height - 40;

/// 1, 2 or 5 times a power of ten, for about five steps up to `most`.
double stepFor(double most) {
  const double power = std::pow(10, std::floor(std::log10(most / 5)));
  const double ratio = most / 5 / power;
  return power * (ratio > 5 ? 10 : ratio > 2 ? 5 : ratio > 1 ? 2 : 1);
}

} // namespace

std::string plotCoverage(const FolderResults &results) {
  const std::vector<Milestone> &history = results.stored.history;
  double lastSecond = std::max(results.stored.seconds, 0.01);
  double mostLines = 5;
  for (const auto &[seconds, lines] : history) {
    lastSecond = std::max(lastSecond, seconds);
    mostLines = std::max(mostLines, 1.05 * static_cast<double>(lines));
  }
  const auto xOf = [&](double seconds) {
    return left + (right - left) * seconds / lastSecond;
  };
  const auto yOf = [&](double lines) {
    return bottom - (bottom - top) * lines / mostLines;
  };

  std::string svg = fmt::format(
      R"(<svg viewBox="0 0 {} {}" role="img" aria-label="Library lines reached over time">)",
      width, height);
  for (int i = 0; i * stepFor(mostLines) <= mostLines; ++i) {
    const double lines = i * stepFor(mostLines);
    svg += fmt::format(
        R"(<path class="grid" d="M{0} {2:.1f}H{1}"/>)"
        R"(<text x="{3}" y="{2:.1f}" dy="4" text-anchor="end">{4:.0f}</text>)",
        left, right, yOf(lines), left - 8, lines);
  }
  for (int i = 0; i * stepFor(lastSecond) <= lastSecond; ++i) {
    const double seconds = i * stepFor(lastSecond);
    svg += fmt::format(
        R"(<text x="{:.1f}" y="{}" text-anchor="middle">{:g}</text>)",
        xOf(seconds), bottom + 17, seconds);
  }
  svg += fmt::format(
      R"(<text x="{}" y="{}" text-anchor="middle">seconds of fuzzing</text>)",
      (left + right) / 2, height - 4);
  const double captured =
      yOf(static_cast<double>(countLines(results.stored.captured)));
  svg += fmt::format(
      R"(<path class="base" d="M{0} {2:.1f}H{1}"/>)"
      R"(<text x="{1}" y="{2:.1f}" dy="16" text-anchor="end">captured calls</text>)",
      left, right, captured);
  std::string steps = fmt::format(
      "M{} {:.1f}", left, yOf(static_cast<double>(history.front().lines)));
  for (const auto &[seconds, lines] : history)
    steps += fmt::format("H{:.1f}V{:.1f}", xOf(seconds),
                         yOf(static_cast<double>(lines)));
  return svg +
         fmt::format(R"(<path class="curve" d="{}H{}"/></svg>)", steps, right);
}

} // namespace invivo
