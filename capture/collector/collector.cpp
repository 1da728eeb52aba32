#include "capture/collector/collector.h"

#include "capture/collector/client_run.h"
#include "capture/collector/code/function_names.h"
#include "capture/collector/code/no_points.h"
#include "capture/collector/exchanges.h"
#include "capture/collector/process/host_diagnosis.h"
#include "capture/collector/process/host_tree.h"
#include "capture/collector/process/listener.h"
#include "capture/image/queries/cpu.h"
#include "capture/image/queries/environment.h"
#include "capture/image/queries/host_inputs.h"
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
              options.isPortable ? CpuRequirements() : currentCpu()}),
      code({.workingFolder = absolute(options.workingFolder / "x")
                                 .parent_path()
                                 .lexically_normal(),
            .excluded = options.excluded}) {}

bool Collector::mayHaveInputs(const KnownProcess &process) const {
  return isDiscovering() && process.atMain &&
         (process.state.command.size() > 1 ||
          !dialogueOf(writer.surroundingsOf(*process.atMain).activity)
               .empty() ||
          !findHostInputs(writer.surroundingsOf(*process.atMain), process.state)
               .empty());
}

bool Collector::isUsefulAtMain(const KnownProcess &process) {
  return mayHaveInputs(process) ||
         (isDiscovering() && process.atMain && code.includesLibrary());
}

/// The starts come last, as they matter least.
std::vector<ImageWriter::Choice> Collector::chooseSnapshots() {
  std::vector<ImageWriter::Choice> choices = set.chooseSnapshots();
  std::set<std::size_t> chosen;
  for (const ImageWriter::Choice &choice : choices)
    chosen.insert(choice.snapshot);
  for (const auto &[id, process] : processes)
    for (const std::size_t start : process.starts)
      if (std::ranges::find_first_of(process.calls, chosen) !=
              process.calls.end() ||
          (start == process.atMain && isUsefulAtMain(process)))
        choices.push_back({start});
  return choices;
}

std::vector<Entrance> Collector::findEntrances() {
  std::vector<std::string> paths;
  paths.reserve(programs.size());
  for (const auto &[path, program] : programs)
    paths.push_back(path);
  std::vector<Entrance> entrances;
  for (const Point &point : set.points)
    if (point.wasOffered && isDiscovering())
      if (auto entrance = discovery.entranceOf(point, paths))
        entrances.push_back(std::move(*entrance));
  return entrances;
}

void Collector::addWarnings(std::vector<std::string> &warnings) {
  if (!discovery.reachedLimit.empty())
    warnings.push_back(
        fmt::format("discovery stops at {}; name further ones with --point",
                    discovery.reachedLimit));
  for (const std::string &pattern : code.findIdleExclusions())
    warnings.push_back(idleExclusion(pattern));
  std::vector<std::string> names;
  for (const std::string &file : code.project().frameworks)
    names.push_back(Path(file).filename());
  if (!names.empty())
    warnings.push_back(fmt::format(
        "took {} for a test framework, which is not fuzzed or counted; if that "
        "is wrong, name its functions with --point",
        joined(names)));
  names.clear();
  for (const Point &point : set.points)
    if (point.hasOrigin && point.sample.seeds.lackedRoom && isDiscovering())
      names.push_back(qualifiedName(point.function.linkageName));
  if (!names.empty())
    warnings.push_back(fmt::format(
        "some inputs of {} are no seeds, for their number or their size; give "
        "those that matter with --corpus",
        joined(names)));
  std::set<std::string> late;
  for (const auto &[id, process] : processes)
    for (const std::uint64_t key : process.lateFiles)
      late.insert(Path(sourcePaths.at(key)).filename());
  if (!late.empty())
    warnings.push_back(fmt::format(
        "the library with {}{} was opened after the last snapshot, so it runs "
        "unchecked; name it in LD_PRELOAD, and capture again",
        *late.begin(), late.size() > 1 ? " and further files" : ""));
}

Result<> Collector::writeImage(CaptureResult &result) {
  for (const Point &point : set.points)
    if (auto seeds = point.sample.seeds.all(); !seeds.empty())
      writer.addSeeds({identify(point.function), std::move(seeds)});
  const std::vector<ImageWriter::Choice> choices = chooseSnapshots();
  const std::vector<std::size_t> fitting =
      writer.findFitting(choices, imageLimit());
  for (Point &point : set.points)
    point.isSaved = std::ranges::find_first_of(
                        fitting, point.sample.bestSnapshots()) != fitting.end();
  writer.project = code.project();
  writer.project.entrances = findEntrances();
  writer.project.deathTests = endings.expectedFailures();
  writer.project.environment = environment;
  for (char **entry = environ; *entry; ++entry)
    writer.project.environment.insert(*entry);
  const auto written =
      INVIVO_TRY(std::move(writer).write(options.image, choices, imageLimit()));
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
  // Where it is all that there is.
  if (result.points.empty())
    result.points.push_back(
        {"main", static_cast<unsigned>(written.snapshots.size())});
  if (!dropped.empty())
    result.warnings.push_back(fmt::format(
        "dropped {} for the limit of {} MB on the image; to keep them, capture "
        "again with a higher --image-limit",
        joined(dropped), options.imageMegabytes));
  return {};
}

Result<CaptureResult> Collector::finish(int hostId, int hostStatus) && {
  watcher.stop();
  const std::string &host = options.command.front();
  const bool isHostKnown = endings.noteEnd(hostId, hostStatus);
  if (std::string fault = endings.describeRuntimesFault(); !fault.empty())
    return fail("{}", fault);
  CaptureResult result{.hostStatus = hostStatus,
                       .failures = endings.describeFailures(),
                       .warnings = {problems.begin(), problems.end()}};
  if (hostStatus != 0 && !isHostKnown)
    result.failures.push_back(describeEnd(host, hostStatus));

  const auto failWith = [&](const std::string &text) {
    result.failures.push_back(text);
    return fail("{}", joined(result.failures, "\n"));
  };
  std::vector<std::string> ofFiles = recorder.finish(hostStatus, writer);
  std::ranges::move(activity.finish(writer), std::back_inserter(ofFiles));
  const bool hasNone =
      std::ranges::all_of(set.points,
                          [&](const Point &point) {
                            return point.snapshots == 0 ||
                                   !(point.isNamed || isDiscovering());
                          }) &&
      std::ranges::none_of(processes, [&](const auto &entry) {
        // A host that failed before any call has to be mended first.
        return result.failures.empty() ? isUsefulAtMain(entry.second)
                                       : mayHaveInputs(entry.second);
      });
  if (hasNone && !problems.empty())
    return failWith(joined(result.warnings, "\n"));
  if (armings.empty())
    return failWith(explainSilentHost(host));
  if (hasNone && isDiscovering()) {
    const std::vector<Entrance> entrances = findEntrances();
    if (options.onNoPoint)
      options.onNoPoint(entrances);
    return failWith(explainLackOfPoints(host, entrances));
  }
  std::ranges::move(set.explainMisses(host),
                    std::back_inserter(result.warnings));
  if (hasNone)
    return failWith(joined(result.warnings, "\n"));
  addWarnings(result.warnings);
  std::ranges::move(ofFiles, std::back_inserter(result.warnings));
  INVIVO_TRY(writeImage(result));
  return result;
}

Result<CaptureResult> capture(const CaptureOptions &options) {
  INVIVO_TRY(checkWritable(options.image));
  const Listener listener = INVIVO_TRY(Listener::open());
  std::map<std::string, std::string> environment = options.environment;
  if (options.isPortable)
    keepToBaseline(environment);
  INVIVO_TRY(listener.invite(options.runtimeLibrary, environment));
  const HostTree host =
      INVIVO_TRY(HostTree::start({options.command, environment,
                                  options.descriptors, options.workingFolder}));

  Collector collector(options);
  std::optional<ClientRun> client;
  if (!options.client.empty())
    client.emplace(options, host, collector.activity, collector.endings);
  std::optional<std::chrono::steady_clock::time_point> deadline;
  std::optional<int> status;
  // The host's end comes first, since a process that it left running may never
  // stop calling. With a client, that process may be the server.
  while (client && !deadline ? !INVIVO_TRY(client->advance(status)) : !status) {
    const auto [byName, byPath] = listener.descriptors();
    std::array<pollfd, 3> events = {
        {{status ? -1 : host.exitDescriptor(), POLLIN},
         {byName, POLLIN},
         {byPath, POLLIN}}};
    poll(events.data(), events.size(), client ? 20 : 100);
    const auto now = std::chrono::steady_clock::now();
    if (const auto signal =
            options.pendingSignal ? options.pendingSignal() : std::nullopt) {
      host.signal(*signal);
      deadline = deadline.value_or(now + HostTree::gracePeriod);
    }
    if (deadline && now > *deadline)
      host.signal(SIGKILL);
    if (events[0].revents != 0)
      status = host.wait();
    else
      for (const pollfd &event : std::span(events).subspan(1))
        if (event.revents != 0) {
          collector.serve(listener.accept(event.fd));
          if (client)
            client->noteWork();
        }
  }
  // The host can have a terminal's signal, and end, before we hear of it.
  if (!deadline && status != 128 + SIGINT &&
      !(options.pendingSignal && options.pendingSignal()))
    host.release();
  auto result = std::move(collector).finish(
      host.hostId(),
      client && !deadline ? client->statusOfHost : status.value_or(0));
  if (result && client && !client->failure.empty())
    result->failures.push_back(client->failure);
  if (result && client && !client->warning.empty())
    result->warnings.push_back(client->warning);
  if (!result && deadline)
    return fail("the capture was interrupted; by then, {}",
                result.error().message);
  return result;
}

} // namespace invivo
