// Between libinvivo and the worker processes that it starts. They come from one
// build, so nothing here is stored or needs to stay compatible.
//
// libFuzzer never returns and a snapshot takes over the address space, so each
// task gets a process of its own.
#pragma once

#include "capture/image/code_patch.h"
#include "capture/image/files.h"
#include "capture/image/project.h"
#include "tools/worker/waypoint_protocol.h"
#include "typesys/plan.h"
#include "typesys/repair.h"
#include "typesys/support/address.h"

#include <array>
#include <atomic>
#include <map>
#include <optional>
#include <set>

namespace invivo::worker {

/// The worker's descriptors: a file, a pipe, and a file that holds a Status.
enum Channel : std::uint8_t { RequestFile = 3, ReplyPipe = 4, StatusFile = 5 };

/// No input may be larger.
inline constexpr std::uint64_t maxInputSize = 1ULL << 30;

/// The lines of one function in which an execution goes round without end.
struct Loop {
  std::string file;
  std::string function;
  std::uint32_t firstLine = 0;
  std::uint32_t lastLine = 0;
  bool isDoubtful = false;
};

/// Indexes among an image's source files.
using Sources = std::set<std::uint32_t>;

struct Request {
  enum class Task : std::uint8_t {
    Survey,
    Probe,
    Fuzz,
    Replay,
    Screen,
    Sift,
    Export,
    Minimise,
    Debug,
    MeasureLines,
    FindBranches,
    TryDrivers,
    /// Only fills the cache, with `optimised`.
    Compile
  };
  Task task = Task::Replay;
  std::string image;
  /// For the plan's snapshot; null to run the captured code.
  std::shared_ptr<CodePatch> patch;
  /// In place of the image's.
  Exclusions excluded;
  /// As the patch suggests.
  bool mayLeaveOutCode = false;
  /// For Survey, only the bound of its `until` counts.
  Plan plan;
  /// The bytes of the plan's fields in the captured call.
  std::vector<std::string> captured;
  std::string scratchFolder;
  /// Of a large program, only these are optimised before the task starts.
  Sources optimised;
  /// The task depends neither on the clock nor on what the cache holds.
  bool mustRepeat = false;

  /// For Survey: it may go by the clock, and leave out what is slow.
  bool isHurried = false;
  /// For Survey: what the host does later has snapshots of its own.
  bool hasSiblings = false;
  /// For Survey: it may save the start of a worker for Probe.
  bool alsoProbes = false;
  /// For Replay, Minimise and Debug. With none, the captured call runs as it
  /// was.
  std::optional<std::string> input;
  /// For Replay: another input with the same fault, closer to the captured
  /// call.
  std::optional<std::string> nearest;
  /// For all three, where an earlier worker has seen the input's fault. A
  /// timeout is then run in code that shows which loop it is in.
  std::string expectedKind;
  /// For Minimise: an input only counts if further executions do not doubt it.
  bool weighsDoubts = false;
  bool findsLeaks = true;
  /// An input that has one of these leaks is searched for another.
  std::set<std::string> accepted;

  /// For Screen, which passes over `knownFindings`.
  std::vector<std::string> inputs;

  /// For Sift: that of its inputs, where the plan has another.
  std::optional<Layout> siftedLayout;

  /// For MeasureLines, where their lines count as captured; for Sift and
  /// Export.
  std::vector<std::string> seedFiles;
  /// In stages, whose lines are told apart.
  std::vector<std::vector<std::string>> inputFiles;
  /// The unchanged call goes on to the host's exit, whatever the plan.
  bool runsToExit = false;
  /// For FindBranches.
  Lines reached;
  /// For the same: what fuzzing has added, and by linkage names, the functions
  /// that it calls and those whose lines are to be counted.
  Lines gained;
  std::set<std::string> fuzzedFunctions;
  std::set<std::string> entrances;

  /// For TryDrivers, and Fuzz with drivers: data that the library has taken.
  std::vector<std::string> samples;
  /// For Fuzz with drivers: how many more doubtful crashes are to be listed.
  std::uint64_t doubtsLeft = 0;

  /// For Fuzz and Compile.
  WaypointChoice waypoints;

  /// For Fuzz, whose new inputs are for the first folder.
  std::vector<std::string> corpusFolders;
  std::string dictionary;
  std::uint64_t maxLength = 0;
  std::uint32_t seed = 0;
  std::uint64_t runs = 0;
  double seconds = 0;
  std::set<std::string> knownFindings;
  std::vector<Loop> knownLoops;
  /// The point has hung in one of them.
  bool hasHung = false;
  /// No turn of this campaign has yet run all the starting inputs on this
  /// snapshot.
  bool isFirstLoading = false;
  bool failsAllocations = false;
  /// It ends early if many of its executions hang.
  bool yieldsToOthers = false;
  /// The part of the work, below 1, that goes to executions which end at the
  /// return although the plan goes on.
  double shortShare = 0;
};

struct Finding {
  std::string id;
  std::string kind;
  /// The innermost frame in the user's code.
  std::string function;
  std::string file;
  std::uint32_t line = 0;
  /// Why it may not be the library's fault, or empty.
  std::string doubt;
  bool isHostsFault = false;
  /// From Fuzz: the worker has run quick code, or code that waypoints have
  /// kept from being optimised as usual.
  bool mayNeedQuickCode = false;
  /// Only from Replay.
  std::string report;
  std::string input;
  /// As in the plan.
  std::uint32_t failingAllocation = 0;
  /// By the line's distance from its function's start. Folders that were stored
  /// under such an ID keep it.
  std::string formerId;
  /// The ID that it had in common with others, as when all of them end in one
  /// helper. The finding that was stored or accepted under it keeps it.
  std::string sharedId;
  /// It happened after the point had returned.
  bool isAfterCall = false;
  /// For a timeout.
  std::optional<Loop> loop;
  /// What would keep a doubtful one from happening.
  std::optional<Repair> repair;
  /// For one of synthesized calls, the function of the last.
  std::string synthesizedCall;

  bool isUndefined() const {
    return kind == "signed-integer-overflow" ||
           kind == "invalid-shift-exponent";
  }
  /// Quick code takes more time and stack than the user's build does.
  bool dependsOnTier() const {
    return kind == "timeout" || kind == "stack-overflow";
  }
  /// To follow its kind and place; empty unless it needs a failed allocation.
  const char *describeNeed() const {
    return failingAllocation == 0 ? "" : " after a failed allocation";
  }
  bool isAt(const Finding &other) const {
    return kind == other.kind && file == other.file && line == other.line;
  }
};

/// Stands among the known findings for one that further executions have put in
/// doubt, as another input may yet show it without.
inline std::string doubtedId(const std::string &id) { return id + '?'; }

/// Likewise for the hangs of a synthesized call, wherever their time runs out.
inline std::string hangId(const std::string &function) {
  return "timeout " + function;
}

struct LineCoverage {
  Lines total;
  Lines captured;
  /// What each stage adds.
  std::vector<Lines> fuzzed;
  /// The MD5 of the source files, by path, as far as it is known.
  std::map<std::string, std::string> checksums;
};

/// A way out of a branch that was reached, which no input has taken.
struct Branch {
  std::string file;
  std::string function;
  std::uint32_t line = 0;
  /// The first line on that way.
  std::uint32_t target = 0;
  /// The unreached lines on it, and in the unreached functions that it leads
  /// to.
  std::uint64_t guardedLines = 0;
};

/// The few that guard the most, each once and in that order.
void keepLargest(std::vector<Branch> &branches);

/// What lies behind a function, by its direct calls.
struct Hinterland {
  std::uint64_t unreachedLines = 0;
  /// Fuzzing has reached new lines in the function itself, or where no point
  /// leads to, so it gets mutated data.
  bool hasGained = false;
};

/// A system call that was made to fail.
struct RefusedCall {
  std::string name;
  /// As the program gave it; empty for none.
  std::string path;
  /// It failed only as the image does not say whether the path exists.
  bool isOfUnknownPath = false;
  bool isAfterCall = false;
  std::uint64_t executions = 1;
};

/// In place of each byte of a secret's copy.
inline constexpr char secretFiller = 'x';

/// A task sends any number of the first four kinds, then one of the others.
struct Reply {
  enum class Kind : std::uint8_t {
    Found,
    CorpusChanged,
    /// With `usefulInputs`.
    Waypoints,
    /// It goes on, but would be faster with `sources` optimised.
    RanQuickCode,
    /// It has to start again with those optimised.
    NeedsOptimised,
    /// Or with no code left out.
    NeedsAllCode,
    Done,
    Unsuitable,
    Failed
  };
  Kind kind = Kind::Done;
  /// Why the task failed or the snapshot is unsuitable, how a replay ended,
  /// the reason for a survey's choice, a turn's note, or the name of a corpus
  /// file.
  std::string message;
  std::optional<Finding> finding;
  Sources sources;
  /// Set by the supervisor: the worker, not the snapshot, was at fault.
  bool hasDied = false;
  /// That file's content; nothing if it is to go. From Minimise, the smallest
  /// input.
  std::optional<std::string> input;
  std::optional<std::string> nearest;
  /// From Screen: how many inputs came before the first with a fault.
  std::uint64_t cleanInputs = 0;
  /// From FindBranches.
  std::vector<Branch> branches;
  std::map<std::string, Hinterland> hinterlands;
  /// From Fuzz: an execution hung in a loop that is a finding.
  bool hasHung = false;
  /// From Survey.
  Until until;
  double shortShare = 0;
  bool hasPassedProbes = false;
  /// From Probe: the field whose guess `finding` refutes.
  std::string refuted;
  LineCoverage coverage;
  std::vector<RefusedCall> refusedCalls;
  /// Executions that waited for a thread, or needed what the sandbox lacks.
  std::uint64_t unfinished = 0;
  /// From Fuzz and Sift: the names of the starting inputs that reached
  /// something which no shorter one did, and of those that did not.
  std::set<std::string> usefulInputs;
  std::set<std::string> redundantInputs;
  WaypointReport waypoints;
  /// From TryDrivers: those that are kept, with what it has learned of them.
  std::shared_ptr<const synthesis::Drivers> drivers;
  std::vector<synthesis::Dropped> dropped;
  /// From Fuzz with drivers: the IDs of the doubtful crashes that it kept back.
  std::set<std::string> unlisted;

  /// From Export: the compiled files, as bytes.
  std::string code;
  std::vector<std::string> words;
  /// The names of the variables that were read, and where the others' values
  /// are.
  std::vector<std::string> readVariables;
  std::vector<AddressRange> unreadValues;
  /// The copies of those, in memory and as they stand in files.
  std::vector<AddressRange> overwritten;
  std::set<std::string> overwrittenTexts;

  /// From Replay and MeasureLines, where the host came to its end.
  std::optional<int> hostStatus;
  /// From Replay of the captured call: what it wrote, with files by path.
  std::string output;
  std::string errors;
  std::map<std::string, std::string> files;
};

/// Shared memory.
struct Status {
  std::atomic<std::uint64_t> compiledFiles;
  std::atomic<std::uint64_t> totalFiles;
  /// Among the snapshot's files, from 1; 0 while all came from the cache.
  std::atomic<std::uint64_t> compilingFile;
  /// For TryDrivers: the one whose trial is under way, from 1.
  std::atomic<std::uint64_t> triedDriver;
  std::atomic<std::uint64_t> executions;
  /// With those that only check or repeat another.
  std::atomic<std::uint64_t> allExecutions;
  std::atomic<double> seconds;
  std::atomic<bool> isRunningCode;
  /// The starting inputs have been read and run, which took this much.
  std::atomic<bool> hasLoaded;
  std::atomic<std::uint64_t> loadingRuns;
  std::atomic<double> loadingSeconds;
  /// Set by the supervisor.
  std::atomic<bool> shouldStop;
  /// Likewise: the quick code that it told of has been optimised.
  std::atomic<bool> hasBetterCode;
};

std::string encode(const Request &request);
std::string encode(const Reply &reply);
Result<Request> decodeRequest(std::string bytes);

/// Takes the first reply off the front of `stream`, if it is all there.
std::optional<Reply> takeReply(std::string &stream);

/// In hexadecimal. It is the name that libFuzzer gives an input.
std::string sha1Of(std::string_view bytes);

/// The regular files in a folder and below it, by name, as libFuzzer finds
/// them.
std::vector<Path> listInputs(const Path &folder);

} // namespace invivo::worker
