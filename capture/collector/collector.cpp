#include "capture/collector/collector.h"

#include "capture/collector/function_names.h"
#include "capture/collector/host_diagnosis.h"
#include "capture/collector/snapshot_reader.h"
#include "capture/collector/subprocess.h"
#include "capture/image/compression.h"
#include "capture/image/cpu.h"
#include "capture/image/image.h"
#include "capture/pass/manifest.h"
#include "capture/runtime/protocol.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

#include <poll.h>

#include <set>

namespace invivo {
namespace {

using protocol::Arming;
using protocol::Greeting;

/// One function that a requested name stands for.
struct Point {
  PointId id;
  std::string request;
  bool isCapturable = false;
  bool seesInlinedCalls = false;
  unsigned snapshots = 0;
};

class Collector {
public:
  explicit Collector(const CaptureOptions &options)
      : options(options), recorder(options.fileMegabytes * megabyte),
        writer({std::string(toolVersion), options.command, currentCpu()}) {}

  void serve(const Connection &connection);
  Result<CaptureResult> finish(int hostStatus) &&;

private:
  Result<> registerFile(const Connection &connection, const Greeting &greeting);
  Result<> takeCall(const Connection &connection, const Greeting &greeting);
  std::vector<Arming> choosePoints(const Manifest &manifest);
  std::string explainMiss(const std::string &request) const;

  const CaptureOptions &options;
  FileRecorder recorder;
  FileWatcher watcher{recorder};
  ImageWriter writer;
  SnapshotReader reader{writer, recorder, watcher};
  std::vector<Point> points;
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

std::vector<Arming> Collector::choosePoints(const Manifest &manifest) {
  std::vector<Arming> chosen;
  for (std::uint32_t i = 0; i < manifest.functions.size(); ++i) {
    const DefinedFunction &function = manifest.functions[i];
    functionNames.insert(function.linkageName);
    const auto request =
        std::ranges::find_if(options.points, [&](const std::string &typed) {
          return namesFunction(typed, function.linkageName);
        });
    if (request == options.points.end())
      continue;
    auto point = std::ranges::find(points, identify(function), &Point::id);
    if (point == points.end())
      point = points.insert(point, {identify(function), *request});
    if (function.check == DefinedFunction::Check::None || !function.isSystemV)
      continue;
    point->isCapturable = true;
    point->seesInlinedCalls |=
        function.check == DefinedFunction::Check::EveryCall;
    chosen.push_back({i, static_cast<std::uint32_t>(point - points.begin())});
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
  if (!armings.contains(key))
    armings[key] = choosePoints(INVIVO_TRY(parseManifest(bytes)));
  const std::vector<Arming> &chosen = armings[key];
  INVIVO_TRY(connection.send(static_cast<std::uint32_t>(chosen.size())));
  return connection.sendBytes(chosen.data(), chosen.size() * sizeof(Arming));
}

Result<> Collector::takeCall(const Connection &connection,
                             const Greeting &greeting) {
  // Saying nothing declines.
  if (greeting.point >= points.size() ||
      points[greeting.point].snapshots >= options.callsPerPoint)
    return {};
  Point &point = points[greeting.point];
  if (const auto read = reader.read(connection); !read)
    return fail("a call of '{}' was not saved: {}",
                qualifiedName(point.id.linkageName), read.error().message);
  ++point.snapshots;
  return {};
}

std::string Collector::explainMiss(const std::string &request) const {
  const auto point = std::ranges::find_if(points, [&](const Point &candidate) {
    return namesFunction(request, candidate.id.linkageName);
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
  return fmt::format(
      "'{}' never reached '{}'{}; give it an input that leads there, or choose "
      "another point",
      options.command.front(), request,
      point->seesInlinedCalls
          ? ""
          : ", unless inlined (such calls of a function this small are not "
            "seen)");
}

Result<CaptureResult> Collector::finish(int hostStatus) && {
  CaptureResult result{.hostStatus = hostStatus,
                       .warnings = {problems.begin(), problems.end()}};
  for (const Point &point : points) {
    if (point.snapshots == 0)
      continue;
    const std::string name = qualifiedName(point.id.linkageName);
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
  for (const std::string &request : options.points)
    if (std::ranges::none_of(points, [&](const Point &point) {
          return point.snapshots > 0 &&
                 namesFunction(request, point.id.linkageName);
        }))
      result.warnings.push_back(explainMiss(request));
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
  Subprocess host = INVIVO_TRY(Subprocess::start(
      {.command = options.command,
       .environment = {{"LD_PRELOAD", preload},
                       {protocol::socketVariable, listener.name()}}}));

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
