#include "capture/collector/exchanges.h"

#include "capture/collector/code/function_names.h"
#include "capture/collector/process/host_diagnosis.h"
#include "capture/collector/process/process_state.h"
#include "typesys/bitcode/producer.h"
#include "typesys/inference/inference.h"
#include "typesys/inputs/captured_fields.h"

#include <fstream>

namespace invivo {
namespace {

using protocol::Arming;
using protocol::Greeting;

/// Of each program, from their start. Tracing them all would make a test suite
/// several times slower.
constexpr std::size_t tracedRuns = 8;
/// The first calls of a point become snapshots, so it is these that need a
/// start.
constexpr std::size_t startedRuns = 3;
/// With those that use an option for the first time.
constexpr std::size_t mostStartedRuns = 12;

/// Without their values. Returns whether any is new.
bool addOptions(int process, std::set<std::string> &options) {
  const std::size_t before = options.size();
  std::ifstream words(fmt::format("/proc/{}/cmdline", process));
  for (std::string word; std::getline(words, word, '\0');)
    if (word.starts_with('-'))
      options.emplace(word.begin(),
                      std::ranges::find_if(word, [](unsigned char letter) {
                        return letter != '-' && std::isalpha(letter) == 0;
                      }));
  return options.size() > before;
}

} // namespace

void Collector::serve(const Result<std::optional<Connection>> &accepted) {
  if (!accepted)
    problems.insert(accepted.error().message);
  if (!accepted || !*accepted)
    return;
  const Connection &connection = **accepted;
  // A process may be killed before it says anything.
  const auto greeting = connection.receive<Greeting>();
  if (!greeting)
    return;
  if (greeting->kind == Greeting::Kind::Failure) {
    endings.noteEnd(greeting->child, greeting->status);
    return;
  }
  if (greeting->kind == Greeting::Kind::Fork)
    return followFork(greeting->parent, connection.peerProcess());
  endings.noteProcess(connection.peerProcess());
  if (greeting->kind == Greeting::Kind::Call &&
      protocol::isStart(greeting->point))
    return takeStart(connection, greeting->point == protocol::mainPoint);
  const Result<> result = greeting->kind == Greeting::Kind::Register
                              ? registerFile(connection, *greeting)
                              : takeCall(connection, *greeting);
  if (!result)
    problems.insert(result.error().message);
}

/// Tracing every child would slow a test suite down, so it takes a server.
void Collector::followFork(int parent, int child) {
  constexpr unsigned mostChildren = 64;
  const auto known = processes.find(parent);
  const int start =
      known != processes.end() && !known->second.starts.empty() ? parent
      : startsOfChildren.contains(parent) ? startsOfChildren.at(parent)
                                          : 0;
  const bool hasSockets = activity.withTraffic(
      [&](Traffic &traffic) { return traffic.processes[parent].hasSockets; });
  if (start == 0 || !(hasSockets || !options.client.empty()) ||
      ++processes[start].tracedChildren > mostChildren)
    return;
  startsOfChildren[child] = start;
  recorder.addChild(parent, child);
  watcher.watch(child);
}

Result<WaitingProcess> Collector::accept(const Connection &connection,
                                         bool wantsSnapshot) {
  const int process = connection.peerProcess();
  const bool holdsThreads =
      wantsSnapshot && readStatusField(process, "Threads") > 1;
  activity.takeThreads(process);
  if (holdsThreads)
    watcher.watch(process);
  return WaitingProcess::accept(connection, holdsThreads);
}

Result<> Collector::registerFile(const Connection &connection,
                                 const Greeting &greeting) {
  if (greeting.tableVersion != fileTableVersion)
    return fail("part of the host was built by a newer invivo-cc (table "
                "version {}); upgrade invivo, or rebuild with this one",
                greeting.tableVersion);
  const int process = connection.peerProcess();
  std::string bytes(greeting.manifestSize, '\0');
  INVIVO_TRY(connection.receiveBytes(bytes.data(), bytes.size()));
  if (greeting.hostHasOwnAllocator != 0)
    return fail("{}", explainOwnAllocator(process));
  const std::uint64_t key = protocol::hashOf(bytes, bytes.size());
  if (!armings.contains(key)) {
    INVIVO_TRY(connection.send(protocol::needsBitcode));
    std::string bitcode(greeting.bitcodeSize, '\0');
    INVIVO_TRY(connection.receiveBytes(bitcode.data(), bitcode.size()));
    INVIVO_TRY(checkProducer(bitcode));
    const Manifest manifest = INVIVO_TRY(parseManifest(bytes));
    sourcePaths[key] = manifest.sourcePath;
    armings[key] =
        set.addFile(manifest, code.add(manifest, std::move(bitcode)));
  }
  const std::string program = programOf(process);
  // After an exec it is another program, whose files are not late.
  if (const auto own = processes.find(process);
      own != processes.end() && own->second.program == program)
    own->second.lateFiles.insert(key);
  KnownProgram &known = programs[program];
  if (known.earlyRuns.size() < tracedRuns)
    known.earlyRuns.insert(process);
  if (known.startedRuns.size() < mostStartedRuns &&
      process != known.latestRun &&
      (addOptions(process, known.options) ||
       known.startedRuns.size() < startedRuns)) {
    known.startedRuns.insert(process);
    known.earlyRuns.insert(process);
  }
  const bool needsStart = known.startedRuns.contains(process);
  if (needsStart)
    processes[process].hasNewFiles = true;
  // To see what it reads before it comes to a point.
  if ((isDiscovering() || !options.client.empty()) &&
      known.earlyRuns.contains(process))
    watcher.watch(process);
  const bool isNewRun = std::exchange(known.latestRun, process) != process;
  if (isNewRun) {
    std::ifstream entries(fmt::format("/proc/{}/environ", process));
    for (std::string entry; std::getline(entries, entry, '\0');)
      environment.insert(entry);
  }
  known.files.insert(key);
  std::vector<Arming> chosen;
  for (const std::uint64_t file : isNewRun ? known.files : std::set{key}) {
    const std::size_t before = chosen.size();
    // In a first run, files that are yet to come can show a use for a function.
    for (const Arming &arming : armings[file]) {
      Point *point =
          protocol::isStart(arming.point) ? nullptr : &set.points[arming.point];
      if (point && isNewRun)
        point->sample.noteNewRun(program);
      if (point && (point->isNamed || isDiscovering())
              ? known.earlyRuns.size() == 1 || !point->wasOffered ||
                    wantsCalls(*point, program)
              : needsStart)
        chosen.push_back({file, arming.function, arming.point});
    }
    if (chosen.size() == before)
      chosen.push_back({file, Arming::noFunction});
  }
  INVIVO_TRY(connection.send(static_cast<std::uint32_t>(chosen.size())));
  return connection.sendBytes(chosen.data(), chosen.size() * sizeof(Arming));
}

/// Without it the calls are still fuzzed, so a failure is no problem.
void Collector::takeStart(const Connection &connection, bool isMain) {
  const auto found = processes.find(connection.peerProcess());
  if (found == processes.end())
    return;
  KnownProcess &known = found->second;
  const bool isWanted =
      std::exchange(known.hasNewFiles, false) ||
      (isMain && isDiscovering() && !known.starts.empty() && !known.atMain);
  if (!isWanted || writer.size() > imageLimit() ||
      !connection.send(protocol::CallFilter()) ||
      !connection.receive<protocol::Traits>())
    return;
  if (auto process = accept(connection, true))
    if (const auto number = reader.read(*process, std::nullopt)) {
      known.starts.push_back(*number);
      if (isMain) {
        known.atMain = *number;
        known.state = process->snapshot.process;
      }
    }
}

/// A crash of a named function that no user can call is tried on the public
/// calls that lead to it.
bool Collector::wantsCallers() {
  constexpr unsigned mostSnapshots = 12;
  return callerSnapshots < mostSnapshots &&
         std::ranges::any_of(
             set.named,
             [&](std::size_t index) {
               const Point &point = set.points[index];
               const std::string &name = point.function.linkageName;
               return point.snapshots < 3 &&
                      !code.program.isVisible(point.file, name) &&
                      !code.isUsedByHost(name);
             });
}

bool Collector::wantsCalls(Point &point, const std::string &program) {
  if (point.looks >= PointSet::mostLooks ||
      (!point.isNamed && !isDiscovering() && !wantsCallers()))
    return false;
  return point.snapshots > 0 ? point.sample.wantsCalls(program)
                             : point.isNamed || discovery.wantsToSee(point);
}

Result<std::vector<ResolvedConstraint>>
Collector::conditionsOf(const Point &point) {
  const std::string &name = point.function.linkageName;
  std::vector<ResolvedConstraint> conditions;
  for (const PointConfig *entry : entriesFor(set.requests, name))
    for (const Rule &rule : entry->rules.when)
      conditions.push_back(INVIVO_TRY(
          resolve(rule, INVIVO_TRY(code.signatureOf(point.file, name)))));
  return conditions;
}

/// Plans the call as if it were the point's only one.
PlannedCall Collector::planAlone(const Point &point, const LiveCall &call) {
  const std::string &name = point.function.linkageName;
  const Result<Signature> &signature = code.signatureOf(point.file, name);
  const auto entries = entriesFor(set.requests, name);
  if (!signature)
    return {};
  return selectFields(entries.empty() ? Rules() : entries.front()->rules,
                      inferRules(*signature, {&call}), *signature)
      .and_then([&](const Selection &selection) {
        return planCall(selection, *signature, call);
      })
      .value_or(PlannedCall());
}

void Collector::setQuota(Point &point) {
  constexpr std::size_t usualCalls = 3;
  const bool isParser = namesParser(baseName(point.function.linkageName));
  const bool isMajor = point.isNamed || point.hasOrigin || isParser;
  CallSample::Quota &quota = point.sample.quota;
  quota = isMajor ? CallSample::Quota{usualCalls, 12, 6,
                                      isParser || point.isNamed ? 256U : 64U}
                  : CallSample::Quota{usualCalls, usualCalls, usualCalls, 32};
  if (options.callsPerPoint)
    quota.firstCalls = quota.snapshots = quota.eagerSnapshots =
        *options.callsPerPoint;
  point.sample.seeds.lackedRoom |= seedBytes > imageLimit() / 4;
  point.sample.seeds.quota =
      seedBytes > imageLimit() / 4 || !(point.isNamed || isDiscovering()) ? 0
      : point.hasOrigin || point.isNamed                                  ? 2048
      : isParser                                                          ? 512
                                                                          : 16;
}

Result<> Collector::takeCall(const Connection &connection,
                             const Greeting &greeting) {
  // Saying nothing declines, for good.
  if (greeting.point >= set.points.size())
    return {};
  Point &point = set.points[greeting.point];
  CallSample &sample = point.sample;
  const std::string &name = point.function.linkageName;
  const std::string program = programOf(connection.peerProcess());
  point.wasOffered = true;
  setQuota(point);
  if (!wantsCalls(point, program))
    return {};
  if (!std::exchange(point.isPlanned, true)) {
    point.when = conditionsOf(point);
    if (const Result<Signature> &signature = code.signatureOf(point.file, name))
      sample.setSignature(*signature);
  }
  INVIVO_TRY(point.when);
  // A test may be killed at any moment, which is no fault of the capture.
  const auto traits = connection.send(sample.filterFor(program)).and_then([&] {
    return connection.receive<protocol::Traits>();
  });
  if (!traits)
    return {};
  const CallSample::Offer offer{program, *traits};
  sample.note(offer);
  bool wantsSnapshot = sample.wantsSnapshot(offer);
  // Some of what is there will be replaced, so the limit itself is too early.
  if (wantsSnapshot && writer.size() > 2 * imageLimit() &&
      (point.snapshots > 0 || !point.isNamed)) {
    point.lackedRoom = true;
    wantsSnapshot = false;
    sample.noteRefusal(offer, 1);
    ++point.looks;
  }
  if (!wantsSnapshot && !sample.seeds.wants(*traits))
    return {};
  if (!wantsSnapshot && point.when->empty() &&
      sample.seeds.canTakeBytes(*traits)) {
    takeSeed(connection, sample, offer);
    return {};
  }
  const auto saved =
      accept(connection, wantsSnapshot).and_then([&](WaitingProcess process) {
        return look(point, offer, process, wantsSnapshot);
      });
  if (!saved && wantsSnapshot)
    return fail("a call of '{}' was not saved: {}", qualifiedName(name),
                saved.error().message);
  return {};
}

void Collector::takeSeed(const Connection &connection, CallSample &sample,
                         const CallSample::Offer &offer) {
  std::string bytes(std::min(offer.traits.dataSize, protocol::largestSeed),
                    '\0');
  if (!connection.send(protocol::Wish::Data) ||
      !connection.receiveBytes(bytes.data(), bytes.size()))
    return;
  if (const int process = connection.peerProcess();
      sample.seeds.layout.front().kind == Field::Kind::File)
    bytes = readSeedFile(process, fmt::format("/proc/{}/cwd", process), bytes)
                .value_or("");
  seedBytes += sample.addSeed(offer, {bytes});
}

Result<> Collector::look(Point &point, const CallSample::Offer &offer,
                         WaitingProcess &process, bool wantsSnapshot) {
  CallSample &sample = point.sample;
  const LiveCall call(process);
  // A fork takes the longer the more mappings there are, and an allocator with
  // guard pages makes thousands.
  const unsigned cost =
      !point.isNamed
          ? std::min<unsigned>(1 + process.snapshot.mappings.size() / 500, 8)
          : 1;
  point.looks += cost;
  if (!std::ranges::all_of(*point.when, [&](const auto &condition) {
        return holdsIn(condition, call);
      }))
    return {};
  const bool needsPlan =
      wantsSnapshot && (!point.isNamed || sample.seeds.layout.empty());
  PlannedCall planned = needsPlan ? planAlone(point, call) : PlannedCall();
  std::optional<CallContext> context;
  if (wantsSnapshot)
    context = point.isNamed ? CallContext()
                            : discovery.judge(point, process, call, planned);
  if (context && !point.isNamed && !isDiscovering()) {
    if (context->role != Role::Entry || point.isTentative)
      return {};
    ++callerSnapshots;
  }
  if (wantsSnapshot && !context && point.snapshots > 0)
    sample.noteRefusal(offer, cost);
  if (context && sample.seeds.layout.empty())
    sample.seeds.layout = planned.layout;
  if (sample.seeds.wants(offer.traits)) {
    const auto fields = capturedBytes(sample.seeds.layout, call);
    seedBytes += sample.addSeed(offer, fields && !call.hasGuessed
                                           ? *fields
                                           : std::vector<std::string>());
  }
  if (!context)
    return {};
  const std::size_t number = INVIVO_TRY(reader.read(process, context));
  ++point.snapshots;
  KnownProcess &known = processes[process.connection.peerProcess()];
  known.calls.push_back(number);
  known.program = offer.program;
  known.lateFiles.clear();
  if (const auto replaced =
          sample.addSnapshot(offer, number, process.snapshot, process.memory))
    recorder.dropSnapshot(*replaced);
  return {};
}

} // namespace invivo
