// What libinvivo's jobs return. Lines and columns count from 1, and are 0 where
// they are not known. Names and paths are the user's bytes, not always UTF-8.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace invivo::api {
inline namespace v1 {

/// A result as the commands print it.
struct Printed {
  /// Safe for a terminal.
  std::string text;
  /// As with --json.
  std::string json;
};

struct Frame {
  std::string function;
  /// Empty where the code has no debug info.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
};

struct Stack {
  /// Such as "freed here"; empty for the fault's own.
  std::string title;
  /// Innermost first.
  std::vector<Frame> frames;
};

struct Finding {
  std::string id;
  std::string kind;
  /// The function that was called.
  std::string point;
  /// The innermost frame in the user's code.
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  /// The path of the file that replays it.
  std::string input;
  std::string report;
  /// The fault's own comes first.
  std::vector<Stack> stacks;
  /// Why it may not be the library's fault, or empty.
  std::string doubt;
  /// The configuration's reason for accepting it, or empty.
  std::string acceptance;

  /// Whether it makes a command exit with 1.
  bool counts() const { return doubt.empty() && acceptance.empty(); }
};

struct Argument {
  std::string name;
  std::string type;
  /// As text, cut short if it is long.
  std::string value;
  bool isFuzzed = false;
  /// Likewise, what a fuzzed file or stream holds.
  std::string content;
};

/// One captured call.
struct Snapshot {
  std::vector<Argument> arguments;
  std::vector<std::string> constraints;
  /// Why it cannot be fuzzed, or empty.
  std::string obstacle;
  /// Innermost first.
  std::vector<Frame> callers;
};

/// A captured function.
struct Point {
  std::string function;
  /// As a point's name, it chooses one of several overloads.
  std::string linkageName;
  std::string file;
  std::uint32_t line = 0;
  std::vector<Snapshot> snapshots;
};

struct Image : Printed {
  std::string id;
  std::vector<std::string> command;
  /// In the order of capture.
  std::vector<Point> points;
  std::vector<std::string> sourceFiles;
  /// The programs and libraries that those were in, as they were loaded.
  std::vector<std::string> binaries;
};

/// Its text is a configuration.
struct Ranking : Printed {
  /// Best first.
  std::vector<Frame> functions;
};

struct Capture {
  struct Saved {
    std::string function;
    std::uint64_t snapshots = 0;
    /// Further calls of which only the arguments were kept.
    std::uint64_t seeds = 0;
  };

  std::string image;
  std::uint64_t imageBytes = 0;
  /// As a shell gives it.
  int hostStatus = 0;
  std::vector<Saved> points;
};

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

/// Of one of the library's source files. Each list is in order.
struct Coverage {
  std::string file;
  /// All that have code.
  std::vector<std::uint32_t> lines;
  /// Those that the captured calls reach.
  std::vector<std::uint32_t> captured;
  /// With those that fuzzing adds.
  std::vector<std::uint32_t> reached;
};

/// What a campaign's folder holds.
struct Results : Printed {
  struct Fuzzed {
    std::string function;
    std::uint64_t executions = 0;
    std::uint64_t corpusInputs = 0;
    std::uint64_t newLines = 0;
  };

  /// These three are of the last campaign.
  std::uint64_t executions = 0;
  double seconds = 0;
  std::vector<Fuzzed> points;
  std::vector<Finding> findings;
  std::vector<Finding> accepted;
  std::vector<Finding> doubtful;
  std::vector<Coverage> coverage;
};

struct Replay {
  /// Its path, or a name such as "data[0]"; empty for the captured call.
  std::string input;
  std::string point;
  std::optional<Finding> finding;
  /// How the call ended, where there is no finding.
  std::string ending;
  /// As a shell gives it, where the execution came to the host's end.
  std::optional<int> hostStatus;
  /// For the captured call, if it went on: what it wrote after the capture.
  std::optional<std::string> output;
  std::string errors;
  /// The system calls that were not carried out.
  std::vector<std::string> refusedCalls;
};

struct Replays : Printed {
  /// Those of the files, then those of the data.
  std::vector<Replay> replays;
};

struct Check : Printed {
  /// An input or a corpus that could not be run.
  struct Undecided {
    std::string input;
    std::string reason;
  };

  /// As they were stored.
  std::vector<Finding> fixed;
  /// These two are as the checked code shows them.
  std::vector<Finding> remaining;
  std::vector<Finding> added;
  std::vector<Undecided> undecided;
};

struct Reports : Printed {
  std::string html;
  std::string sarif;
  std::string lcov;
  /// Neither doubtful nor accepted.
  std::uint64_t findings = 0;
};

struct Export : Printed {
  struct Target {
    std::string function;
    /// The path of its executable.
    std::string program;
    std::uint64_t seeds = 0;
    /// The names of the variables whose values it holds.
    std::vector<std::string> environment;
  };

  std::vector<Target> targets;
};

/// The result of a job that has none.
struct Done {};

} // namespace v1
} // namespace invivo::api
#pragma GCC visibility pop
