// The results of the jobs other than a campaign.
#pragma once

#include "tools/model/stored_schedule.h"
#include "tools/model/summary.h"

namespace invivo {

struct ReplayResult {
  /// Its path; empty for the captured call.
  std::string input;
  std::string point;
  std::optional<SavedFinding> finding;
  /// How the call ended, where there is no finding.
  std::string ending;
  /// It needed something that the snapshot lacks, so it may yet have a finding.
  bool isUnfinished = false;
  /// As a shell gives it, where the execution came to the host's end.
  std::optional<int> hostStatus;
  /// For the captured call, if it went on: what it wrote after the capture.
  std::optional<std::string> output;
  std::string errors;
  /// By absolute path, with all their content.
  std::map<std::string, std::string> files;
  std::vector<RefusedCall> refusedCalls;

  Names refusedNames() const {
    Names names;
    for (const RefusedCall &call : refusedCalls)
      names.insert(call.name);
    return names;
  }
};

/// Of `invivo check`. Each `inputFile` starts with the folder.
struct Regression {
  /// An input or a whole corpus that could not be run.
  struct Undecided {
    Path input;
    std::string reason;
  };
  /// As they were stored.
  std::vector<SavedFinding> fixed;
  std::vector<SavedFinding> remaining;
  std::vector<SavedFinding> added;
  std::vector<Undecided> undecided;
  std::uint64_t corpusInputs = 0;
  /// The builds that it has run in place of the captured code.
  std::vector<Path> code;
};
INVIVO_JSON(Regression::Undecided, v.input, v.reason)

struct ExportedTarget {
  std::string function;
  Path program;
  std::uint64_t seeds = 0;
  /// The names of the variables whose values it holds.
  std::vector<std::string> environment;
};
INVIVO_JSON(ExportedTarget, v.function, v.program, v.seeds, v.environment)

struct ReportFiles {
  /// Neither doubtful nor accepted.
  std::size_t findings = 0;
  Path html;
  Path sarif;
  Path lcov;
};
INVIVO_JSON(ReportFiles, v.findings, v.html, v.sarif, v.lcov)

/// All that an output folder holds for the reports.
struct FolderResults {
  Path folder;
  /// With the findings' crashes.
  Summary summary;
  StoredSchedule stored;
  /// The captured lines, and those of every point.
  Lines reached;
  Path sourceRoot;
};

} // namespace invivo
