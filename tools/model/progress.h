#pragma once

#include "typesys/support/fields.h"

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace invivo {

/// Of a campaign that is under way.
struct Progress {
  enum class Phase : std::uint8_t {
    Compiling,
    Checking,
    Fuzzing,
    MeasuringLines
  };

  /// Of one worker.
  struct Activity {
    Phase phase = Phase::Compiling;
    std::string point;
    /// The source file that is being compiled, if any.
    std::string file;
    std::uint64_t compiledFiles = 0;
    std::uint64_t totalFiles = 0;
    std::uint64_t edges = 0;
  };

  struct PointRow {
    std::string point;
    std::uint64_t executions = 0;
    double seconds = 0;
    std::uint64_t newLines = 0;
    std::uint64_t findings = 0;
  };

  std::vector<Activity> activities;
  std::vector<PointRow> points;
  std::uint64_t executions = 0;
  double seconds = 0;
  /// An estimate, where runs are the budget.
  std::optional<double> secondsLeft;
  /// That fuzzing has reached and the captured calls do not.
  std::uint64_t newLines = 0;
  std::uint64_t findings = 0;
};

inline std::vector<std::string> jsonNames(Progress::Phase /*any*/) {
  return {"compiling", "checking", "fuzzing", "measuring_lines"};
}
INVIVO_JSON(Progress::Activity, v.phase, v.point, v.file, v.compiledFiles,
            v.totalFiles, v.edges)
INVIVO_JSON(Progress::PointRow, v.point, v.executions, v.seconds, v.newLines,
            v.findings)
INVIVO_JSON(Progress, v.activities, v.points, v.executions, v.seconds,
            v.secondsLeft, v.newLines, v.findings)

} // namespace invivo
