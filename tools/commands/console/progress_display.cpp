#include "tools/commands/console/progress_display.h"

#include "tools/commands/console/console.h"
#include "typesys/support/text.h"

#include <fmt/format.h>
#include <sys/ioctl.h>
#include <unistd.h>

namespace invivo::console {
namespace {

using Phase = Progress::Phase;
using Clock = std::chrono::steady_clock;

constexpr const char *bold = "1";
constexpr const char *red = "31";
constexpr const char *green = "32";

struct Row {
  std::string text;
  const char *style = nullptr;
};

std::string_view setting(const char *name) {
  const char *value = std::getenv(name);
  return value ? value : "";
}

double speedOf(std::uint64_t executions, double seconds) {
  return static_cast<double>(executions) / std::max(seconds, 1e-3);
}

std::string describeTimeLeft(const Progress &progress) {
  if (!progress.secondsLeft)
    return "until Ctrl-C";
  const auto seconds = static_cast<std::uint64_t>(*progress.secondsLeft);
  if (seconds < 120)
    return fmt::format("{} s left", seconds);
  return seconds < 7200 ? fmt::format("{} min left", seconds / 60)
                        : fmt::format("{} h {} min left", seconds / 3600,
                                      seconds / 60 % 60);
}

std::string describeTotals(const Progress &progress) {
  return fmt::format("{:.0f} s  {} runs  {:.0f}/s", progress.seconds,
                     progress.executions,
                     speedOf(progress.executions, progress.seconds));
}

std::string describe(const Progress::Activity &activity) {
  switch (activity.phase) {
  case Phase::Compiling:
    return activity.file.empty()
               ? "loading " + activity.point
               : fmt::format(
                     "compiling {}/{} files for {}: {}", activity.compiledFiles,
                     activity.totalFiles, activity.point,
                     std::filesystem::path(activity.file).filename().string());
  case Phase::Checking:
    return "checking " + activity.point;
  case Phase::MeasuringLines:
    return "counting the lines reached from " + activity.point;
  case Phase::Fuzzing:
    break;
  }
  return "fuzzing " + activity.point;
}

std::string logLine(const Progress &progress) {
  const auto fuzzing = std::ranges::find(progress.activities, Phase::Fuzzing,
                                         &Progress::Activity::phase);
  const Progress::Activity &activity = fuzzing == progress.activities.end()
                                           ? progress.activities.front()
                                           : *fuzzing;
  if (progress.executions == 0 ||
      (activity.phase == Phase::Compiling && !activity.file.empty()))
    return describe(activity);
  return fmt::format(
      "{}  {}{}  {}  {}  {}", describeTotals(progress),
      activity.edges == 0 ? "" : counted(activity.edges, "edge") + "  ",
      counted(progress.findings, "finding"), activity.point,
      counted(progress.newLines, "new line"), describeTimeLeft(progress));
}

/// The points with findings, then those at work, then the most fruitful.
std::vector<Row> table(const Progress &progress, std::size_t height,
                       std::size_t width) {
  const auto isFuzzed = [&](const Progress::PointRow &row) {
    return std::ranges::count(progress.activities, row.point,
                              &Progress::Activity::point) > 0;
  };
  std::vector<const Progress::PointRow *> points;
  points.reserve(progress.points.size());
  for (const Progress::PointRow &row : progress.points)
    points.push_back(&row);
  std::ranges::sort(points, std::greater(), [&](const Progress::PointRow *row) {
    return std::tuple(row->findings > 0, isFuzzed(*row), row->newLines,
                      progress.points.data() - row);
  });
  constexpr std::size_t mostPoints = 12;
  const std::size_t activities =
      std::min(progress.activities.size(), height / 3);
  const std::size_t shown = std::min(
      {points.size(), mostPoints, height - std::min(height, activities + 3)});
  points.resize(shown);
  std::ranges::sort(points);

  constexpr std::size_t figuresWidth = 31;
  const std::size_t nameWidth =
      std::clamp<std::size_t>(width - std::min(width, figuresWidth), 8, 44);
  const auto line = [&](const std::string &name, auto speed, auto lines,
                        auto findings) {
    return fmt::format("{:<{}.{}}{:>10}{:>11}{:>10}", name, nameWidth,
                       nameWidth, speed, lines, findings);
  };
  std::vector<Row> rows = {
      {line("point", "runs/s", "new lines", "findings"), bold}};
  for (const Progress::PointRow *row : points)
    rows.push_back({line(printable(row->point),
                         row->executions == 0
                             ? "-"
                             : fmt::format("{:.0f}", speedOf(row->executions,
                                                             row->seconds)),
                         row->newLines, row->findings),
                    row->findings > 0 ? red
                    : isFuzzed(*row)  ? green
                                      : nullptr});
  if (shown < progress.points.size())
    rows.push_back(
        {"and " + counted(progress.points.size() - shown, "more point")});
  rows.push_back({fmt::format("{}  {}  {}  {}", describeTotals(progress),
                              counted(progress.newLines, "new line"),
                              counted(progress.findings, "finding"),
                              describeTimeLeft(progress)),
                  bold});
  for (std::size_t i = 0; i < activities; ++i)
    rows.push_back({printable(describe(progress.activities[i]))});
  return rows;
}

} // namespace

ProgressDisplay::ProgressDisplay()
    : isTerminal(isatty(STDERR_FILENO) != 0 && setting("TERM") != "dumb"),
      hasColour(setting("NO_COLOR").empty()),
      nextShowing(Clock::now() + std::chrono::seconds(isTerminal ? 0 : 1)) {}

/// The cursor rests at the start of the line below the table.
std::string ProgressDisplay::erasure() const {
  return drawnRows == 0 ? "" : fmt::format("\r\033[{}A\033[J", drawnRows);
}

void ProgressDisplay::show(const Progress &progress) {
  if (Clock::now() < nextShowing || progress.activities.empty())
    return;
  nextShowing =
      Clock::now() + std::chrono::milliseconds(isTerminal ? 200 : 5000);
  if (!isTerminal) {
    say(logLine(progress));
    return;
  }
  winsize size{};
  ioctl(STDERR_FILENO, TIOCGWINSZ, &size);
  // The table has to fit the window, since lines that wrap or scroll away
  // cannot be redrawn.
  const std::size_t width = size.ws_col > 0 ? size.ws_col - 1 : 79;
  const std::vector<Row> rows =
      table(progress, size.ws_row > 0 ? size.ws_row - 1 : 23, width);
  std::string text = erasure();
  for (const Row &row : rows) {
    const std::string cut = fmt::format("{:.{}}", row.text, width);
    text += row.style && hasColour
                ? fmt::format("\033[{}m{}\033[0m\n", row.style, cut)
                : cut + '\n';
  }
  console::show(text);
  drawnRows = rows.size();
}

void ProgressDisplay::clear() {
  console::show(erasure());
  drawnRows = 0;
}

} // namespace invivo::console
