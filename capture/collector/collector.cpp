#include "capture/collector/collector.h"

#include "capture/collector/exchanges.h"
#include "capture/collector/function_names.h"
#include "capture/collector/host_diagnosis.h"
#include "capture/collector/subprocess.h"
#include "capture/image/cpu.h"
#include "typesys/support/text.h"
#include "typesys/support/version.h"

#include <poll.h>
#include <unistd.h>

#include <chrono>
#include <csignal>

namespace invivo {

Collector::Collector(const CaptureOptions &options)
    : options(options), set(choosePoints(options.config, options.points)),
      recorder(options.fileMegabytes * megabyte),
      writer({std::string(toolVersion), options.command,
              options.isPortable ? CpuRequirements() : currentCpu()}) {}

Result<> Collector::writeImage(CaptureResult &result) {
  for (const Point &point : set.points)
    if (!point.sample.seeds.all().empty())
      writer.addSeeds({identify(point.function), point.sample.seeds.all()});
  const auto written = INVIVO_TRY(std::move(writer).write(
      options.image, set.chooseSnapshots(), imageLimit()));
  result.imageSize = written.size;
  std::vector<std::string> dropped;
  for (const Point &point : set.points) {
    const std::vector<std::size_t> wanted = point.sample.bestSnapshots();
    const std::size_t count =
        std::ranges::count_if(wanted, [&](std::size_t number) {
          return std::ranges::binary_search(written.snapshots, number);
        });
    if (wanted.empty() && !point.lackedRoom)
      continue;
    const std::string name = qualifiedName(point.function.linkageName);
    if (count < wanted.size() || point.lackedRoom)
      dropped.push_back(count == 0 ? "all calls of " + name
                        : point.lackedRoom
                            ? "later calls of " + name
                            : counted(wanted.size() - count, "call") + " of " +
                                  name);
    if (count == 0)
      continue;
    auto entry =
        std::ranges::find(result.points, name, &CapturedPoint::function);
    if (entry == result.points.end())
      entry = result.points.insert(entry, {name});
    entry->snapshots += count;
    entry->seeds += std::max(point.sample.seeds.all().size(), count) - count;
  }
  if (!dropped.empty())
    result.warnings.push_back(fmt::format(
        "dropped {} for the limit of {} MB on the image; to keep them, capture "
        "again with a higher --image-limit",
        joined(dropped), options.imageMegabytes));
  return {};
}

Result<CaptureResult> Collector::finish(int hostStatus) && {
  watcher.stop();
  const std::string &host = options.command.front();
  CaptureResult result{.hostStatus = hostStatus,
                       .warnings = {problems.begin(), problems.end()}};
  const bool hasNone = std::ranges::all_of(
      set.points, [](const Point &point) { return point.snapshots == 0; });
  if (hasNone && !problems.empty())
    return fail("{}", joined(result.warnings, "\n"));
  if (armings.empty())
    return fail("{}", explainSilentHost(host));
  if (hasNone && isDiscovering())
    return fail(
        "no point was discovered: '{}' gave no function of a library what is "
        "clearly a buffer, string, file or stream; check that it has an input "
        "and loads the library that invivo-cc built, or say what to fuzz with "
        "--point and --constraint, or --config",
        host);
  std::ranges::move(set.explainMisses(host),
                    std::back_inserter(result.warnings));
  if (hasNone)
    return fail("{}", joined(result.warnings, "\n"));
  if (discovery.isFull)
    result.warnings.push_back(fmt::format(
        "discovery stops at {} points, of which {} with no data from outside "
        "and no parser's name; name further ones with --point",
        Discovery::mostPoints, Discovery::mostMinorPoints));
  std::ranges::move(recorder.finish(hostStatus, writer),
                    std::back_inserter(result.warnings));
  INVIVO_TRY(writeImage(result));
  return result;
}

namespace {

/// For a host that was told to end.
constexpr std::chrono::seconds gracePeriod{5};

/// The loader splits LD_PRELOAD at spaces and colons, so a library at such a
/// path goes by a link in `scratch`.
Result<std::string> preloadName(const Path &runtime,
                                std::optional<TemporaryFolder> &scratch) {
  std::error_code error;
  if (!std::filesystem::exists(runtime, error))
    return fail("'{}' is missing; install invivo again", runtime.string());
  std::string name = runtime;
  if (name.find_first_of(" :") != std::string::npos) {
    scratch.emplace(INVIVO_TRY(TemporaryFolder::create()));
    name = scratch->path() / runtime.filename();
    std::filesystem::create_symlink(runtime, name, error);
    if (error)
      return fileError("create", name, error.value());
  }
  return name;
}

} // namespace

Result<CaptureResult> capture(const CaptureOptions &options) {
  INVIVO_TRY(checkWritable(options.image));
  const Listener listener = INVIVO_TRY(Listener::open());
  std::optional<TemporaryFolder> scratch;
  std::map<std::string, std::string> environment = options.environment;
  environment[protocol::socketVariable] = listener.name();
  if (options.isPortable)
    keepToBaseline(environment);
  if (const char *inherited = std::getenv("LD_PRELOAD"))
    environment.try_emplace("LD_PRELOAD", inherited);
  // Ours first, so that its malloc is the one that the loader picks.
  std::string &preload = environment["LD_PRELOAD"];
  preload = INVIVO_TRY(preloadName(options.runtimeLibrary, scratch)) +
            (preload.empty() ? "" : ":") + preload;
  Subprocess host = INVIVO_TRY(
      Subprocess::start({options.command, environment, options.descriptors,
                         options.workingFolder}));

  Collector collector(options);
  std::optional<std::chrono::steady_clock::time_point> deadline;
  // Found before the host ends, as they then get another parent.
  std::vector<FileDescriptor> descendants;
  for (;;) {
    constexpr int pollMilliseconds = 100;
    std::array<pollfd, 2> events = {
        {{listener.descriptor(), POLLIN}, {host.exitDescriptor(), POLLIN}}};
    poll(events.data(), events.size(), pollMilliseconds);
    const auto now = std::chrono::steady_clock::now();
    if (const auto signal =
            options.pendingSignal ? options.pendingSignal() : std::nullopt) {
      if (descendants.empty() && options.endsDescendants &&
          options.endsDescendants())
        descendants = host.findDescendants();
      host.signal(*signal);
      deadline = deadline.value_or(now + gracePeriod);
    }
    if (deadline && now > *deadline)
      host.signal(SIGKILL);
    // What the host has left running may never stop calling.
    if (events[0].revents != 0 && events[1].revents == 0) {
      if (const auto connection = listener.accept())
        collector.serve(*connection);
    } else if (events[1].revents != 0) {
      auto result = std::move(collector).finish(host.wait());
      if (!deadline)
        return result;
      endProcesses(descendants,
                   std::max(*deadline, std::chrono::steady_clock::now()));
      if (!result)
        return fail("the capture was interrupted; by then, {}",
                    result.error().message);
      return result;
    }
  }
}

} // namespace invivo
