#include "capture/collector/collector.h"

#include "capture/collector/discovery.h"
#include "capture/collector/function_names.h"
#include "capture/collector/host_diagnosis.h"
#include "capture/collector/snapshot_reader.h"
#include "capture/collector/subprocess.h"
#include "capture/image/compression.h"
#include "capture/image/cpu.h"
#include "capture/image/image.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

#include <poll.h>
#include <unistd.h>

#include <set>

namespace invivo {
namespace {

using protocol::Arming;
using protocol::Greeting;

/// Calls of one point that `when` is tried on. Each try forks the host.
constexpr unsigned mostLooks = 20'000;

/// One function that may be captured.
struct Point : CandidatePoint {
  bool isCapturable = false;
  bool seesInlinedCalls = false;
  /// Known from its first call on.
  std::optional<Result<std::vector<ResolvedConstraint>>> when;
};

class Collector {
public:
  explicit Collector(const CaptureOptions &options)
      : options(options),
        requests(choosePoints(options.config, options.points)),
        recorder(options.fileMegabytes * megabyte),
        writer({std::string(toolVersion), options.command, currentCpu()}) {}

  void serve(const Connection &connection);
  Result<CaptureResult> finish(int hostStatus) &&;

private:
  Result<> registerFile(const Connection &connection, const Greeting &greeting);
  Result<> takeCall(const Connection &connection, const Greeting &greeting);
  Result<std::vector<ResolvedConstraint>> conditionsOf(const Point &point);
  std::vector<Arming> armPoints(const Manifest &manifest, std::size_t file);
  std::string explainMiss(const std::string &request) const;
  void explainMisses(std::vector<std::string> &warnings) const;

  const CaptureOptions &options;
  /// Empty where points are discovered.
  const Config requests;
  FileRecorder recorder;
  FileWatcher watcher{recorder};
  ImageWriter writer;
  SnapshotReader reader{writer, recorder, watcher};
  KnownCode code;
  Discovery discovery{code, recorder};
  std::vector<Point> points;
  std::map<std::pair<std::string, std::string>, std::uint32_t> pointsById;
  std::set<std::string> functionNames;
  /// By the manifest's content: a test suite loads one file many times.
  std::map<std::string, std::vector<Arming>> armings;
  std::set<std::string> problems;
};

void Collector::serve(const Connection &connection) {
  // A process may be killed before it says anything.
  const auto greeting = connection.receive<Greeting>();
  if (!greeting)
    return;
  const Result<> result = greeting->kind == Greeting::Kind::Register
                              ? registerFile(connection, *greeting)
                              : takeCall(connection, *greeting);
  if (!result)
    problems.insert(result.error().message);
}

std::vector<Arming> Collector::armPoints(const Manifest &manifest,
                                         std::size_t file) {
  std::vector<Arming> chosen;
  for (std::uint32_t i = 0; i < manifest.functions.size(); ++i) {
    const DefinedFunction &function = manifest.functions[i];
    functionNames.insert(function.linkageName);
    if (requests.empty() ? isStandardHeader(function.file)
                         : entriesFor(requests, function.linkageName).empty())
      continue;
    const PointId id = identify(function);
    const auto [index, isNew] =
        pointsById.try_emplace({id.linkageName, id.localFile}, points.size());
    if (isNew)
      points.push_back({{function, file}});
    if (!canBePoint(function))
      continue;
    Point &point = points[index->second];
    point.isCapturable = true;
    point.seesInlinedCalls |=
        function.check == DefinedFunction::Check::EveryCall;
    chosen.push_back({i, index->second});
  }
  return chosen;
}

Result<> Collector::registerFile(const Connection &connection,
                                 const Greeting &greeting) {
  if (greeting.tableVersion != fileTableVersion)
    return fail("part of the host was built by a newer invivo-cc (table "
                "version {}); upgrade invivo, or rebuild with this one",
                greeting.tableVersion);
  std::string bytes(greeting.manifestSize, '\0');
  INVIVO_TRY(connection.receiveBytes(bytes.data(), bytes.size()));
  if (greeting.hostHasOwnAllocator != 0)
    return fail("{}", explainOwnAllocator(connection.peerProcess()));
  const std::string key = contentId(bytes);
  const bool isNew = !armings.contains(key);
  const bool wantsBitcode =
      isNew && (requests.empty() ||
                std::ranges::any_of(requests, [](const PointConfig &request) {
                  return !request.rules.when.empty();
                }));
  INVIVO_TRY(connection.send(std::uint32_t{wantsBitcode}));
  std::string bitcode(wantsBitcode ? greeting.bitcodeSize : 0, '\0');
  INVIVO_TRY(connection.receiveBytes(bitcode.data(), bitcode.size()));
  if (isNew) {
    const Manifest manifest = INVIVO_TRY(parseManifest(bytes));
    armings[key] = armPoints(
        manifest, wantsBitcode ? code.add(manifest, std::move(bitcode)) : 0);
  }
  // To see what it reads before it comes to a point.
  if (requests.empty())
    watcher.watch(connection.peerProcess());
  const std::vector<Arming> &chosen = armings[key];
  INVIVO_TRY(connection.send(static_cast<std::uint32_t>(chosen.size())));
  return connection.sendBytes(chosen.data(), chosen.size() * sizeof(Arming));
}

Result<std::vector<ResolvedConstraint>>
Collector::conditionsOf(const Point &point) {
  const std::string &name = point.function.linkageName;
  std::vector<ResolvedConstraint> conditions;
  for (const PointConfig *entry : entriesFor(requests, name))
    for (const Rule &rule : entry->rules.when)
      conditions.push_back(INVIVO_TRY(resolve(
          rule, INVIVO_TRY(code.program.signatureOf(point.file, name)))));
  return conditions;
}

Result<> Collector::takeCall(const Connection &connection,
                             const Greeting &greeting) {
  // Saying nothing declines, for good.
  if (greeting.point >= points.size())
    return {};
  Point &point = points[greeting.point];
  if (point.snapshots >= options.callsPerPoint || point.looks >= mostLooks ||
      (requests.empty() && !discovery.wantsToSee(point)))
    return {};
  if (!point.when)
    point.when = conditionsOf(point);
  const auto when = INVIVO_TRY(Result(*point.when));
  ++point.looks;
  const auto save = [&](WaitingProcess process) -> Result<> {
    const LiveCall call(process);
    const auto sighting =
        requests.empty() ? discovery.judge(point, process) : Sighting();
    if (!sighting || !std::ranges::all_of(when, [&](const auto &condition) {
          return holdsIn(condition, call);
        }))
      return {};
    INVIVO_TRY(reader.read(std::move(process), *sighting));
    ++point.snapshots;
    return {};
  };
  if (const auto saved = WaitingProcess::accept(connection).and_then(save);
      !saved)
    return fail("a call of '{}' was not saved: {}",
                qualifiedName(point.function.linkageName),
                saved.error().message);
  return {};
}

std::string Collector::explainMiss(const std::string &request) const {
  const auto point = std::ranges::find_if(points, [&](const Point &candidate) {
    return namesFunction(request, candidate.function.linkageName);
  });
  if (point == points.end()) {
    const std::string suggestion = suggestNames(request, functionNames);
    return fmt::format(
        "'{}' loaded no function '{}' that was built with invivo-cc; {}",
        options.command.front(), request,
        suggestion.empty() ? "check the name, and that its library was built "
                             "with invivo-cc and is the copy that is loaded"
                           : suggestion);
  }
  if (!point->isCapturable)
    return fmt::format(
        "'{}' cannot be a point: it is a static or inline function that is "
        "tiny or takes no pointer, or it has its own calling convention; "
        "choose a function that calls it",
        request);
  if (point->looks > 0)
    return fmt::format("none of {} of '{}' satisfied its 'when'{}; change "
                       "that, or the host's input",
                       counted(point->looks, "call"), request,
                       point->looks < mostLooks ? ""
                                                : ", and no more are tried");
  return fmt::format(
      "'{}' never reached '{}'{}; give it an input that leads there, or choose "
      "another point",
      options.command.front(), request,
      point->seesInlinedCalls
          ? ""
          : ", unless inlined (such calls of a function this small are not "
            "seen)");
}

void Collector::explainMisses(std::vector<std::string> &warnings) const {
  std::size_t missedTargets = 0;
  for (const PointConfig &request : requests) {
    if (std::ranges::any_of(points, [&](const Point &point) {
          return point.snapshots > 0 &&
                 namesFunction(request.function, point.function.linkageName);
        }))
      continue;
    // AFLive's are meant for many hosts.
    if (request.afllive)
      ++missedTargets;
    else
      warnings.push_back(request.place() + explainMiss(request.function));
  }
  if (missedTargets > 0)
    warnings.push_back(fmt::format(
        "'{}' did not reach {} of the configuration's {}; other programs or "
        "inputs may",
        options.command.front(), missedTargets,
        counted(requests.size(), "target")));
  if (discovery.isFull)
    warnings.push_back(fmt::format(
        "discovery stops at {} points, of which {} with no data from outside; "
        "name further ones with --point",
        Discovery::mostPoints, Discovery::mostMinorPoints));
}

Result<CaptureResult> Collector::finish(int hostStatus) && {
  CaptureResult result{.hostStatus = hostStatus,
                       .warnings = {problems.begin(), problems.end()}};
  for (const Point &point : points) {
    if (point.snapshots == 0)
      continue;
    const std::string name = qualifiedName(point.function.linkageName);
    auto entry =
        std::ranges::find(result.points, name, &CapturedPoint::function);
    if (entry == result.points.end())
      entry = result.points.insert(entry, {name});
    entry->snapshots += point.snapshots;
  }
  if (result.points.empty() && !problems.empty())
    return fail("{}", joined(result.warnings, "\n"));
  if (armings.empty())
    return fail("{}", explainSilentHost(options.command.front()));
  if (result.points.empty() && requests.empty())
    return fail(
        "no point was discovered: '{}' gave no function of a library what is "
        "clearly a buffer, string, file or stream; check that it has an input "
        "and loads the library that invivo-cc built, or say what to fuzz with "
        "--point and --constraint, or --config",
        options.command.front());
  explainMisses(result.warnings);
  if (result.points.empty())
    return fail("{}", joined(result.warnings, "\n"));
  watcher.stop();
  std::ranges::move(recorder.finish(hostStatus, writer),
                    std::back_inserter(result.warnings));
  result.imageSize = INVIVO_TRY(std::move(writer).write(options.image));
  return result;
}

/// The loader splits LD_PRELOAD at spaces and colons, so a library at such a
/// path goes by a link in `scratch`.
Result<std::string> preloadList(const Path &runtime,
                                std::optional<TemporaryFolder> &scratch) {
  std::error_code error;
  if (!std::filesystem::exists(runtime, error))
    return fail("'{}' is missing; install invivo again", runtime.string());
  std::string list = runtime;
  if (list.find_first_of(" :") != std::string::npos) {
    scratch.emplace(INVIVO_TRY(TemporaryFolder::create()));
    list = scratch->path() / runtime.filename();
    std::filesystem::create_symlink(runtime, list, error);
    if (error)
      return fileError("create", list, error.value());
  }
  // Ours first, so that its malloc is the one that the loader picks.
  if (const char *existing = std::getenv("LD_PRELOAD"); existing && *existing)
    list += fmt::format(":{}", existing);
  return list;
}

} // namespace

Result<CaptureResult> capture(const CaptureOptions &options) {
  INVIVO_TRY(checkWritable(options.image));
  const Listener listener = INVIVO_TRY(Listener::open());
  std::optional<TemporaryFolder> scratch;
  const std::string preload =
      INVIVO_TRY(preloadList(options.runtimeLibrary, scratch));
  std::map<int, int> descriptors;
  if (options.divertsOutput)
    descriptors[STDOUT_FILENO] = STDERR_FILENO;
  Subprocess host = INVIVO_TRY(Subprocess::start(
      {.command = options.command,
       .environment = {{"LD_PRELOAD", preload},
                       {protocol::socketVariable, listener.name()}},
       .descriptors = descriptors}));

  Collector collector(options);
  for (;;) {
    constexpr int pollMilliseconds = 100;
    std::array<pollfd, 2> events = {
        {{listener.descriptor(), POLLIN}, {host.exitDescriptor(), POLLIN}}};
    poll(events.data(), events.size(), pollMilliseconds);
    if (const int signal = options.pendingSignal ? options.pendingSignal() : 0)
      host.signal(signal);
    if (events[0].revents != 0) {
      if (const auto connection = listener.accept())
        collector.serve(*connection);
    } else if (events[1].revents != 0) {
      return std::move(collector).finish(host.wait());
    }
  }
}

} // namespace invivo
