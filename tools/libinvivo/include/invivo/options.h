// What libinvivo's jobs take. Most are the commands' options, and have their
// defaults. A member left at its default yields to the configuration. Paths are
// relative to the folder in which the job is started.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#pragma GCC visibility push(default)
namespace invivo::api {
inline namespace v1 {

/// A number outside its range is an error.
namespace ranges {
struct Range {
  double least;
  double most;
};
inline constexpr Range calls = {1, 10'000};
inline constexpr Range fileMegabytes = {0, 8000};
inline constexpr Range imageMegabytes = {1, 1'000'000};
inline constexpr Range seconds = {0.001, 1e9};
inline constexpr Range runs = {1, 1e18};
inline constexpr Range seed = {0, UINT32_MAX};
inline constexpr Range jobs = {1, 8192};
inline constexpr Range shards = {1, 100'000};
inline constexpr Range maxLength = {1, 1 << 30};
inline constexpr Range timeoutSeconds = {0.01, 86400};
inline constexpr Range memoryMegabytes = {1, 1 << 19};
inline constexpr Range maxSteps = {1, 1e15};
} // namespace ranges

/// Where an execution ends.
enum class Until : std::uint8_t { Auto, Return, Exit };

/// Options by the names of their flags, without the dashes, and with values as
/// on the command line; a switch takes "true". A repeated name adds to its
/// list. Any option can be given so, and those that no struct below has must
/// be.
using Named = std::vector<std::pair<std::string, std::string>>;

struct ImageOptions {
  std::string image;
  /// Rebuilt programs, libraries or objects, whose code stands for the image's.
  std::vector<std::string> code;
};

struct CaptureOptions {
  /// The program, which is looked up in PATH, and its arguments.
  std::vector<std::string> command;
  std::string image = "invivo.ivi";
  /// With neither, points are discovered.
  std::vector<std::string> points;
  std::string config;
  /// Snapshots for each point.
  std::optional<std::uint64_t> calls;
  std::uint64_t fileMegabytes = 256;
  std::uint64_t imageMegabytes = 200;
  /// The C library keeps to the instructions that every x86-64 processor has.
  bool isPortable = false;

  /// The host has the caller's folder, environment and streams, but for these.
  std::string workingFolder;
  std::map<std::string, std::string> environment;
  std::string inputFile;
  /// For both its output and its errors.
  std::string outputFile;
  /// Sends its output to the caller's standard error.
  bool divertsOutput = false;
};

/// What replays and campaigns share.
struct RunOptions {
  /// Rebuilt programs, libraries or objects, whose code stands for the image's.
  std::vector<std::string> code;
  std::vector<std::string> points;
  /// The path of a configuration.
  std::string config;
  std::vector<std::string> constraints;
  std::optional<Until> until;
  std::optional<std::uint64_t> maxSteps;
  std::optional<double> timeoutSeconds;
  bool checksUndefined = false;
  bool findsLeaks = true;
};

struct ReplayOptions : RunOptions {
  std::string image;
  /// The paths of inputs, and inputs themselves. With neither, the first
  /// captured call runs unchanged.
  std::vector<std::string> inputs;
  std::vector<std::string> data;
};

struct CampaignOptions : RunOptions {
  std::vector<std::string> images;
  /// In their place. Its image goes to the output folder, and its points and
  /// configuration hold for the campaign too.
  std::optional<CaptureOptions> capture;
  std::string output = "invivo-out";
  /// With neither, the campaign runs until it is cancelled.
  std::optional<double> seconds;
  std::optional<std::uint64_t> runs;
  std::optional<std::uint64_t> seed;
  std::uint64_t jobs = 1;
  /// Naming a point says that it may be called with any data. Without that, the
  /// crashes of one that was discovered inside the library stay doubtful.
  bool vouchesForPoints = true;
  /// Has no effect: the results always list the other points' findings.
  bool keepsOtherFindings = false;
  std::vector<std::string> corpusFolders;
  std::string dictionary;
  std::optional<std::uint64_t> maxLength;
  std::uint64_t memoryMegabytes = 2048;
  /// An allocation beyond that fails, and is no finding.
  bool returnsNull = false;
  bool failsAllocations = false;
  std::vector<std::string> synthesized;
  std::vector<std::string> waypoints;
  /// The path of a unified diff.
  std::string diff;
  std::string sourceRoot;
  /// Its place, from 1, among so many campaigns that share the work.
  std::uint64_t shard = 1;
  std::uint64_t shards = 1;
  /// A folder through which those trade inputs.
  std::string exchange;
};

struct CheckOptions {
  /// A campaign's output folder.
  std::string folder;
  /// With none, those in that folder, or else where its campaign had them.
  std::vector<std::string> images;
  /// Rebuilt programs, libraries or objects, whose code stands for the images'.
  std::vector<std::string> code;
  /// For its accepted findings.
  std::string config;
  std::optional<double> timeoutSeconds;
  bool findsLeaks = true;
  bool runsCorpus = true;
};

struct MergeOptions {
  /// Campaigns' output folders. They are only read.
  std::vector<std::string> folders;
  /// What it already holds is merged too.
  std::string output;
  /// With none, they are where a campaign had them.
  std::vector<std::string> images;
};

struct ExportOptions {
  std::string image;
  std::string output;
  std::vector<std::string> points;
  /// The path of a configuration.
  std::string config;
  std::vector<std::string> constraints;
  std::optional<Until> until;
  std::optional<std::uint64_t> maxSteps;
  /// Their inputs become seeds, beside the captured calls.
  std::vector<std::string> corpusFolders;
  std::string dictionary;
};

struct FolderOptions {
  /// A campaign's output folder.
  std::string folder;
  /// What the reports' paths are relative to, if not as in the campaign.
  std::string sourceRoot;
};

} // namespace v1
} // namespace invivo::api
#pragma GCC visibility pop
