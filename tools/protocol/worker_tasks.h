// What a worker can be asked to do: one struct for each task, with its answer.
//
// Each task gets a process of its own, since libFuzzer never returns and a
// snapshot takes over the address space. The engine and its workers come from
// one build, so nothing here has to stay compatible.
#pragma once

#include "capture/image/code_patch.h"
#include "sandbox/guest/variations.h"
#include "tools/model/coverage.h"
#include "tools/model/finding.h"
#include "tools/model/options/options.h"
#include "tools/model/plan.h"
#include "tools/model/refusal.h"
#include "typesys/synthesis/protocol.h"

#include <variant>

namespace invivo::sandbox {
INVIVO_FIELDS(SparedBytes, v.place, v.begin, v.end)
} // namespace invivo::sandbox

namespace invivo::worker {

/// Indexes among an image's source files.
using Sources = std::set<std::uint32_t>;
using Ids = std::set<std::string>;

struct WaypointChoice {
  /// Sorted by name, so that the same code serves however they were listed.
  std::vector<DomainChoice> domains;
  Lines changed;
  /// The point's own, from the configuration.
  Texts validRules;
};

/// The snapshot that a task works on, and how it is to be run.
struct Setup {
  Path image;
  /// Null to run the captured code.
  std::shared_ptr<CodePatch> patch;
  /// In place of the image's.
  Texts excluded;
  Plan plan;
  /// The bytes of the plan's fields in the captured call.
  Texts captured;
  Path scratchFolder;
  Options options;
  /// The functions that the patch says are out of reach need not be compiled.
  bool mayLeaveOutCode = false;
  /// Of a large program, only these are optimised before the task starts.
  Sources optimised;
  /// The task may depend neither on the clock nor on what the cache holds.
  bool mustRepeat = false;
  /// The input is known to hang, so it runs in code that shows in which loop.
  bool isKnownHang = false;
  WaypointChoice waypoints;
  /// An input that has one of these leaks is searched for another.
  Ids accepted;
  /// Other content for one of the snapshot's saved files, by its node.
  std::optional<std::pair<std::uint32_t, std::string>> replacedFile;
};
INVIVO_FIELDS(Setup, v.image, v.patch, v.excluded, v.plan, v.captured,
              v.scratchFolder, v.options, v.mayLeaveOutCode, v.optimised,
              v.mustRepeat, v.isKnownHang, v.waypoints.domains,
              v.waypoints.changed, v.waypoints.validRules, v.accepted,
              v.replacedFile)

/// The code that a task needs.
enum class Code : std::uint8_t {
  /// Optimised wherever it runs. The task starts again if it meets quick code.
  Optimised,
  /// Optimised where that is ready, and otherwise quick.
  Fastest,
  /// All of it optimised, for a program that has no compiler.
  Complete,
  /// Only Setup::optimised, for the cache. Nothing runs.
  CacheOnly,
  /// Quick code, which has a flag for each line.
  LineFlags,
  Debuggable
};

/// Chooses how far executions go past the return, within the plan's bound.
struct CalibrateTask {
  static constexpr Code code = Code::LineFlags;
  /// It may measure time, and skip bounds that are slow.
  bool isHurried = false;
  /// The host's later calls have snapshots of their own, so there is less
  /// reason to go on to them.
  bool hasSiblings = false;
  /// It may try the probes too, which saves starting a worker for them.
  bool alsoProbes = false;

  struct Answer {
    Until until;
    std::string reason;
    /// An error of the real run after the return. Executions stop short of it.
    std::optional<Finding> finding;
    /// The part of the work that should go to executions which end at the
    /// return.
    double shortShare = 0;
    bool hasPassedProbes = false;
  };
};
INVIVO_FIELDS(CalibrateTask, v.isHurried, v.hasSiblings, v.alsoProbes)
INVIVO_FIELDS(CalibrateTask::Answer, v.until, v.reason, v.finding, v.shortShare,
              v.hasPassedProbes)

/// Tries the plan's observed fields, which are only candidates so far.
struct ObserveTask {
  static constexpr Code code = Code::LineFlags;

  struct Answer {
    /// Those that passed, as the trial has left them, by their old positions
    /// and the most important first.
    std::vector<std::pair<std::uint32_t, Field>> fields;
    /// The library's lines that other input has turned out to reach or to miss,
    /// in functions that run either way.
    Lines varied;
  };
};
INVIVO_FIELDS(ObserveTask::Answer, v.fields, v.varied)

/// Tests each guess about an argument with trivial changes.
struct ProbeTask {
  static constexpr Code code = Code::Fastest;

  struct Answer {
    /// The first argument whose guess is wrong, and the crash that shows it.
    std::string refuted;
    std::optional<Finding> finding;
  };
};
INVIVO_FIELDS(ProbeTask::Answer, v.refuted, v.finding)

/// Files of the project, in groups that are likely to have one format each.
using FileGroups = std::vector<Paths>;

/// Finds the files that the library takes in place of the captured data.
struct TrySamplesTask {
  static constexpr Code code = Code::LineFlags;
  FileGroups files;

  struct Answer {
    /// By path. Each reaches something that the earlier ones do not.
    std::map<Path, std::string> samples;
  };
};
INVIVO_FIELDS(TrySamplesTask, v.files)
INVIVO_FIELDS(TrySamplesTask::Answer, v.samples)

/// Cuts long inputs down.
struct ShortenTask {
  static constexpr Code code = Code::LineFlags;
  Paths files;

  struct Answer {
    /// Each reaches something that the earlier ones do not.
    Texts inputs;
  };
};
INVIVO_FIELDS(ShortenTask, v.files)
INVIVO_FIELDS(ShortenTask::Answer, v.inputs)

/// On a process's start: records the host's calls of the plan's drivers.
struct LearnProtocolTask {
  static constexpr Code code = Code::LineFlags;

  struct Answer {
    synthesis::Protocol protocol;
  };
};
INVIVO_FIELDS(LearnProtocolTask::Answer, v.protocol.sequences,
              v.protocol.isAlwaysLast, v.protocol.precedents)

/// Tries each of the plan's drivers on trivial input.
struct TryDriversTask {
  static constexpr Code code = Code::LineFlags;
  /// Data that the library has been given, and calls that hosts have made.
  Texts samples;
  Texts sequences;
  FileGroups files;
  /// Of processor time; 0 for no limit.
  double seconds = 0;

  struct Answer {
    /// Those that passed, with what the trial has shown of them.
    std::shared_ptr<const synthesis::Drivers> drivers;
    std::vector<synthesis::Dropped> dropped;
    /// The files that some function has taken, and the calls that gave it
    /// those.
    std::map<Path, std::string> samples;
    Texts sequences;
  };
};
INVIVO_FIELDS(TryDriversTask, v.samples, v.sequences, v.files, v.seconds)
INVIVO_FIELDS(TryDriversTask::Answer, v.drivers, v.dropped, v.samples,
              v.sequences)

/// One time slice of fuzzing.
struct FuzzTask {
  static constexpr Code code = Code::Fastest;
  /// New inputs are for the first.
  Texts corpusFolders;
  std::string dictionary;
  std::uint64_t maxLength = 0;
  /// The user has set none, so longer inputs may be tried, though not kept.
  bool triesLonger = false;
  std::uint32_t seed = 0;
  std::uint64_t runs = UINT64_MAX;
  double seconds = 0;
  double shortShare = 0;
  /// These need not be reported again.
  Ids knownFindings;
  std::vector<Loop> knownLoops;
  /// The point has hung before, so executions start with a short time limit.
  bool hasHung = false;
  /// No slice of this campaign has yet run all starting inputs on this
  /// snapshot.
  bool isFirstLoading = false;
  /// It ends early if many of its executions hang.
  bool yieldsToOthers = false;
  /// A run from main that is far longer than the captured one may take all of
  /// its time, to see whether it hangs.
  bool awaitsHang = false;
  /// For drivers: data to start from.
  Texts samples;
  /// From the answer of the point's last slice.
  std::string lessons;

  struct Answer {
    std::string note;
    bool hasHung = false;
    /// Executions that waited for a thread, or needed what the sandbox lacks.
    std::uint64_t unfinished = 0;
    std::vector<RefusedCall> refusedCalls;
    /// The names of the starting inputs that reached something which no shorter
    /// one did, and of those that did not.
    Ids usefulInputs;
    Ids redundantInputs;
    /// The doubtful crashes of drivers in which no target is called.
    Ids unlisted;
    PassedOver passedOver;
    /// What the search has learnt, which only another worker can read.
    std::string lessons;
    /// Inputs that no corpus needs, for the checks that cost much. The first
    /// have shown signs of undefined behaviour, and the others are by chance.
    Texts suspects;
    Texts picks;
  };
};
INVIVO_FIELDS(FuzzTask, v.corpusFolders, v.dictionary, v.maxLength,
              v.triesLonger, v.seed, v.runs, v.seconds, v.shortShare,
              v.knownFindings, v.knownLoops, v.hasHung, v.isFirstLoading,
              v.yieldsToOthers, v.awaitsHang, v.samples, v.lessons)
INVIVO_FIELDS(FuzzTask::Answer, v.note, v.hasHung, v.unfinished, v.refusedCalls,
              v.usefulInputs, v.redundantInputs, v.unlisted, v.passedOver,
              v.lessons, v.suspects, v.picks)

/// Runs one input, and judges and describes any crash.
struct ReplayTask {
  static constexpr Code code = Code::Optimised;
  /// With none, the captured call runs as it was.
  std::optional<std::string> input;
  /// Another input with the same fault, closer to the captured call.
  std::optional<std::string> nearest;

  struct Answer {
    std::optional<Finding> finding;
    /// The rest is as in ReplayResult.
    std::string ending;
    bool isUnfinished = false;
    std::optional<int> hostStatus;
    std::vector<RefusedCall> refusedCalls;
    std::string output;
    std::string errors;
    std::map<std::string, std::string> files;
  };
};
INVIVO_FIELDS(ReplayTask, v.input, v.nearest)
INVIVO_FIELDS(ReplayTask::Answer, v.finding, v.ending, v.isUnfinished,
              v.hostStatus, v.refusedCalls, v.output, v.errors, v.files)

/// Cuts down the input of the plan's finding.
struct MinimiseTask {
  static constexpr Code code = Code::Optimised;
  std::string input;
  /// A smaller input only counts if the judge's experiments do not doubt it.
  bool weighsDoubts = false;

  /// Nothing where the input is best left as it is.
  struct Answer {
    std::optional<std::string> smallest;
    std::optional<std::string> nearest;
  };
};
INVIVO_FIELDS(MinimiseTask, v.input, v.weighsDoubts)
INVIVO_FIELDS(MinimiseTask::Answer, v.smallest, v.nearest)

/// Looks for an input with the fault that an inner function has on its own.
struct PromoteTask {
  static constexpr Code code = Code::Fastest;
  Finding model;
  /// The inner function's data, in its captured call and in the crash.
  std::string captured;
  std::string crashing;
  /// It also tries inputs that are nearly the same.
  bool searches = true;

  struct Answer {
    std::optional<Finding> finding;
  };
};
INVIVO_FIELDS(PromoteTask, v.model, v.captured, v.crashing, v.searches)
INVIVO_FIELDS(PromoteTask::Answer, v.finding)

/// Shows a finding from the start of its process: by the host's own run, or if
/// the plan has drivers, by public calls alone.
struct ProveTask {
  static constexpr Code code = Code::Fastest;
  Finding model;
  /// For a real call: by argument, its captured bytes and the finding's.
  std::map<std::string, std::pair<std::string, std::string>> arguments;
  /// If it was fed in pieces: the argument, the sizes of all but the last, and
  /// where the argument is that is 0 for those.
  std::string fedArgument;
  std::vector<std::uint64_t> pieces;
  Location lastMark;

  struct Answer {
    bool isShown = false;
    /// The body of a `main` that makes the calls, and their drivers.
    Texts statements;
    std::set<std::uint32_t> drivers;
    bool isCxx = false;
    /// The changed run starts a program or uses the network, and the real one
    /// did not.
    bool reachesOut = false;
    /// What has passed between that run and its peers.
    std::vector<SavedMessage> conversation;
  };
};
INVIVO_FIELDS(ProveTask, v.model, v.arguments, v.fedArgument, v.pieces,
              v.lastMark)
INVIVO_FIELDS(ProveTask::Answer, v.isShown, v.statements, v.drivers, v.isCxx,
              v.reachesOut, v.conversation)

/// Stops at an input's fault for a debugger, and so never answers.
struct DebugTask {
  static constexpr Code code = Code::Debuggable;
  std::optional<std::string> input;
  /// Of the finding that a replay has shown.
  std::string kind;
};
INVIVO_FIELDS(DebugTask, v.input, v.kind)

/// Runs many inputs in one process, until one has a fault that is not known.
struct RunCorpusTask {
  static constexpr Code code = Code::Optimised;
  Texts inputs;
  Ids knownFindings;

  struct Answer {
    /// How many came before the one with `finding`.
    std::uint64_t cleanInputs = 0;
    std::optional<Finding> finding;
    std::uint64_t unfinished = 0;
  };
};
INVIVO_FIELDS(RunCorpusTask, v.inputs, v.knownFindings)
INVIVO_FIELDS(RunCorpusTask::Answer, v.cleanInputs, v.finding, v.unfinished)

/// Sorts files into those that add coverage to the earlier ones, and the rest.
struct MinimiseCorpusTask {
  static constexpr Code code = Code::Optimised;
  Paths files;
  /// The layout in which the files are stored, if it is not the plan's.
  std::optional<Layout> layout;

  struct Answer {
    Ids usefulInputs;
    Ids redundantInputs;
  };
};
INVIVO_FIELDS(MinimiseCorpusTask, v.files, v.layout)
INVIVO_FIELDS(MinimiseCorpusTask::Answer, v.usefulInputs, v.redundantInputs)

/// The checks that cost much. Their findings come as events.
struct Inspection {
  /// Beside those whose lines are counted.
  Texts inputs;
  Ids knownFindings;
  /// From the snapshot's last answer.
  std::vector<sandbox::SparedBytes> spared;
  /// How many the fuzzer has made since, which pay for checks of native code.
  std::uint64_t executions = 0;
};
INVIVO_FIELDS(Inspection, v.inputs, v.knownFindings, v.spared, v.executions)

/// Counts the lines that the captured call reaches, and those that inputs add.
struct MeasureLinesTask {
  static constexpr Code code = Code::LineFlags;
  /// Calls that the host made, whose lines count as captured.
  Paths seedFiles;
  /// In stages, whose lines are told apart.
  std::vector<Paths> inputFiles;
  /// The unchanged call goes on to the host's exit, whatever the plan.
  bool runsToExit = false;
  std::optional<Inspection> inspection;

  struct Answer {
    LineCoverage coverage;
    /// Of the unchanged call.
    std::optional<int> hostStatus;
    bool hasRefusedCalls = false;
    /// What known findings come of, and would only hide others.
    std::vector<sandbox::SparedBytes> spared;
  };
};
INVIVO_FIELDS(MeasureLinesTask, v.seedFiles, v.inputFiles, v.runsToExit,
              v.inspection)
INVIVO_FIELDS(MeasureLinesTask::Answer, v.coverage, v.hostStatus,
              v.hasRefusedCalls, v.spared)

/// Finds what fuzzing has not reached, and how much code lies behind it.
struct FindBranchesTask {
  static constexpr Code code = Code::LineFlags;
  Lines reached;
  /// The reached lines that the captured calls do not reach.
  Lines gained;
  /// As in ObserveTask::Answer.
  Lines varied;
  /// Linkage names: of the points, and of the functions to count behind.
  Ids fuzzedFunctions;
  Ids entrances;
  /// Functions that nothing calls by name are listed as branches too.
  bool listsUncalled = false;

  struct Answer {
    std::vector<Branch> branches;
    std::map<std::string, CodeBehind> behind;
  };
};
INVIVO_FIELDS(FindBranchesTask, v.reached, v.gained, v.varied,
              v.fuzzedFunctions, v.entrances, v.listsUncalled)
INVIVO_FIELDS(FindBranchesTask::Answer, v.branches, v.behind)

/// Compiles an exported target's code, and finds the values of the environment
/// that it can do without.
struct ExportTask {
  static constexpr Code code = Code::Complete;
  /// In place of each byte of a secret's copy.
  static constexpr char filler = 'x';
  Paths seedFiles;

  struct Answer {
    std::string compiledFiles;
    /// For the dictionary.
    Texts words;
    /// The names of the variables that executions read, and where the values of
    /// the others are.
    Texts readVariables;
    std::vector<AddressRange> unreadValues;
    /// The copies of those values, in memory and as they stand in files.
    std::vector<AddressRange> overwritten;
    Ids overwrittenTexts;
  };
};
INVIVO_FIELDS(ExportTask, v.seedFiles)
INVIVO_FIELDS(ExportTask::Answer, v.compiledFiles, v.words, v.readVariables,
              v.unreadValues, v.overwritten, v.overwrittenTexts)

/// Optimises Setup::optimised into the cache.
struct CompileTask {
  static constexpr Code code = Code::CacheOnly;

  struct Answer {};
};

using Task =
    std::variant<CalibrateTask, ObserveTask, ProbeTask, TrySamplesTask,
                 LearnProtocolTask, TryDriversTask, FuzzTask, ReplayTask,
                 MinimiseTask, PromoteTask, ProveTask, DebugTask, RunCorpusTask,
                 MinimiseCorpusTask, MeasureLinesTask, FindBranchesTask,
                 ExportTask, CompileTask, ShortenTask>;

struct Request {
  Setup setup;
  Task task;
};
INVIVO_FIELDS(Request, v.setup, v.task)

} // namespace invivo::worker
