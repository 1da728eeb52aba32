// Shows a finding again from the start of its process, where nothing of the
// snapshot's state is taken for granted.
#include "capture/image/queries/host_inputs.h"
#include "sandbox/diagnosis/leaks.h"
#include "sandbox/loading/boot.h"
#include "tools/triage/identity/hangs.h"
#include "tools/worker/history.h"
#include "tools/worker/tasks.h"
#include "typesys/support/text.h"
#include "typesys/synthesis/reducer.h"
#include <sys/syscall.h>

namespace invivo::worker {
namespace {

using namespace synthesis;
using sandbox::Ending;

bool isInNativeFrame(const Crash &crash) {
  return crash.fault == sandbox::Fault::PoisonedAccess &&
         !crash.stacks.empty() && !crash.stacks.front().frames.empty() &&
         !crash.stacks.front().frames.front().module.empty();
}

/// `run` makes one execution with the traps that it is given.
bool hasFault(Session &session, const Finding &model,
              const std::function<void(sandbox::Traps)> &run) {
  const auto isModel = [&] {
    const auto finding = identifyFault(session);
    // Which error a wild access gives depends on what lies there.
    if (finding && model.kind == "segv" && finding->isMemoryError)
      return finding->file == model.file && finding->line == model.line;
    // A frame that was native may only have had its function's line.
    if (finding && model.crash && isInNativeFrame(*model.crash))
      return finding->kind == model.kind && finding->function == model.function;
    return finding && finding->kind == model.kind &&
           (model.loop ? isWithin(*model.loop,
                                  session.stacks.read(session.execution.trace))
                       : finding->isAt(model) || finding->isSameBug(model));
  };
  if (model.isUninitialised())
    return VariedRuns(session, run)
        .find(VariedRuns::Subject::Memory,
              [&](const Finding &one) { return one.isAt(model); })
        .has_value();
  run({});
  std::vector<sandbox::Traps> stops;
  if (model.isSilent())
    for (const Address place : session.execution.undefined.all())
      stops.push_back({.undefined = place});
  if (model.kind == "leak") {
    // A program would hold what the calls return.
    for (const MadeCall &call : session.caller
                                    ? session.caller->transcript.calls
                                    : std::vector<MadeCall>())
      if (const Driver &driver =
              session.drivers.all[session.sequence.calls[call.position].driver];
          driver.returnsPointer())
        session.heap.ignoreBlockAt(call.word);
    session.endRegisters.results = {};
    std::set<std::uint32_t> callers;
    for (const auto &block : sandbox::findLostBlocks(session.linked.code)
                                 .value_or(sandbox::Blocks()))
      if (callers.insert(block.caller).second || stops.size() < 8)
        stops.push_back({.leakedAllocation = block.ordinal});
  }
  return isModel() ||
         std::ranges::any_of(stops, [&](const sandbox::Traps &traps) {
           run(traps);
           return isModel();
         });
}

/// The script leads the working folder and the command's paths into a copy.
bool writesElsewhere(const Session &session, std::string_view input,
                     const sandbox::Writings &usual) {
  const ProcessState &process = session.snapshot.process;
  const std::string named = joined(process.command, " ") + std::string(input);
  return std::ranges::any_of(
      sandbox::collectWritings().files, [&](const auto &entry) {
        const std::string &path = entry.first;
        return !usual.files.contains(path) &&
               !isUnder(path, process.workingFolder) &&
               !isUnder(path, "/tmp") && named.find(path) == std::string::npos;
      });
}

bool reachesOut(Session &session, std::string_view input) {
  const std::vector<sandbox::Refusal> usual = session.capturedRefusals();
  session.runUnchanged();
  const sandbox::Writings written = sandbox::collectWritings();
  const sandbox::Execution &execution = session.run(input);
  const auto leadsOut = [&](const sandbox::Refusal &refusal) {
    constexpr std::array calls = {
        SYS_fork,     SYS_vfork,  SYS_clone,   SYS_clone3,  SYS_execve,
        SYS_kill,     SYS_socket, SYS_connect, SYS_sendto,  SYS_sendmsg,
        SYS_sendmmsg, SYS_write,  SYS_writev,  SYS_sendfile};
    // With other options, the usual call may have another aim.
    return std::ranges::count(calls, refusal.number) > 0 &&
           (session.hasChangedCommandLine() || !refusal.isAmong(usual));
  };
  // A full list may lack one.
  return execution.refusedCount == execution.refused.size() ||
         std::ranges::any_of(execution.refusedCalls(), leadsOut) ||
         writesElsewhere(session, input, written);
}

/// Rebuilds the state of the captured call from the calls that led to it.
class Rebuilder {
public:
  Rebuilder(Session &session, const ProveTask &task)
      : session(session), task(task) {}

  std::optional<Sequence> run() {
    if (!task.model.synthesizedCall.empty()) {
      own = session.codec->decode(task.model.input);
      if (Sequence alone{false, own.calls}; search(alone))
        return reduced(alone);
    }
    watchHost();
    // A call from the library itself is not seen, so its other arguments are
    // tried as plain and as empty.
    for (std::uint32_t i = 0; i < session.drivers.all.size(); ++i)
      if (const Driver &driver = session.drivers.all[i];
          driver.id == session.drivers.captured &&
          std::ranges::count(history, i, &Call::driver) == 0)
        history.insert(history.end(),
                       {plainCall(session.drivers, i),
                        Call{i, std::vector<Value>(driver.arguments.size())}});
    for (const std::size_t at : findCapturedCalls())
      for (const std::size_t reach : {0, 1, 3, 8, 24, 96})
        if (Sequence sequence = around(at, reach); search(sequence))
          return reduced(sequence);
    // The finding may have used objects that no call of the host's has made.
    constexpr std::size_t mostMakers = 8;
    for (std::size_t choice = 0; choice < mostMakers && !own.calls.empty();
         ++choice)
      if (Sequence sequence = afterMakers(choice); search(sequence))
        return reduced(sequence);
    return std::nullopt;
  }

private:
  /// A host need not end, so it only gets all of its time if it needs that to
  /// reach the captured call.
  void watchHost() {
    constexpr std::uint64_t briefMicroseconds = 500'000;
    const std::uint64_t given = session.timeoutMicroseconds;
    const auto isCaptured = [&](const Call &call) {
      return session.drivers.all[call.driver].id == session.drivers.captured &&
             withArguments(call, false) == call;
    };
    const auto record = [&] {
      history.clear();
      for (HostCall &made : recordHistory(session, false))
        history.push_back(std::move(made.call));
    };
    session.sandbox.setUntil({true});
    session.timeoutMicroseconds = std::min(given, briefMicroseconds);
    record();
    session.timeoutMicroseconds = given;
    if (given > briefMicroseconds && session.execution.hasRunOutOfTime() &&
        std::ranges::none_of(history, isCaptured))
      record();
    session.sandbox.setUntil({});
  }

  /// The finding's calls, after one that makes each object that they take.
  Sequence afterMakers(std::size_t choice) const {
    const std::vector<Driver> &all = session.drivers.all;
    Sequence sequence;
    for (const Call &call : own.calls)
      for (const std::uint32_t type : all[call.driver].takenTypes()) {
        std::vector<std::uint32_t> makers;
        for (std::uint32_t i = 0; i < all.size(); ++i)
          if (all[i].takenTypes().empty() && !all[i].invents() &&
              std::ranges::count(all[i].givenTypes(), type) > 0)
            makers.push_back(i);
        if (!makers.empty())
          sequence.calls.push_back(
              plainCall(session.drivers, makers[choice % makers.size()]));
      }
    sequence.calls.insert(sequence.calls.end(), own.calls.begin(),
                          own.calls.end());
    return sequence;
  }
  /// The call, with the finding's arguments or else with the captured ones.
  Call withArguments(Call call, bool areChanged) const {
    const Driver &driver = session.drivers.all[call.driver];
    for (std::size_t i = 0; i < call.values.size(); ++i)
      for (const std::string &name :
           {driver.arguments[i].name, '*' + driver.arguments[i].name})
        if (const auto given = task.arguments.find(name);
            given != task.arguments.end())
          call.values[i] = {0, areChanged ? given->second.second
                                          : given->second.first};
    return call;
  }

  /// Adds a call for each piece but the last, which is left in `call`.
  void feedPieces(Call &call, Sequence &sequence) const {
    const std::vector<Argument> &arguments =
        session.drivers.all[call.driver].arguments;
    const std::size_t data =
        std::ranges::find(arguments, task.fedArgument, &Argument::name) -
        arguments.begin();
    for (const std::uint64_t size :
         data < arguments.size() ? task.pieces : std::vector<std::uint64_t>()) {
      Call &piece = sequence.calls.emplace_back(call);
      piece.values[data].bytes.resize(size);
      call.values[data].bytes.erase(0, size);
      for (std::size_t i = 0; i < arguments.size(); ++i)
        if (arguments[i].location == task.lastMark)
          piece.values[i] = valueOfNumber(0);
    }
  }

  /// Which calls may be the captured one, the likeliest first.
  std::vector<std::size_t> findCapturedCalls() const {
    constexpr std::size_t mostTried = 6;
    std::vector<std::pair<std::size_t, std::size_t>> ranked;
    for (std::size_t at = 0; at < history.size(); ++at) {
      const Call &call = history[at];
      if (session.drivers.all[call.driver].id != session.drivers.captured)
        continue;
      const Call captured = withArguments(call, false);
      std::size_t differences = 0;
      for (std::size_t i = 0; i < call.values.size(); ++i)
        differences += call.values[i] == captured.values[i] ? 0 : 1;
      ranked.emplace_back(differences, at);
    }
    std::ranges::sort(ranked);
    std::vector<std::size_t> positions;
    for (std::size_t i = 0; i < std::min(ranked.size(), mostTried); ++i)
      positions.push_back(ranked[i].second);
    return positions;
  }

  /// The host's first calls, which set the library up, and its last before
  /// that one; then what the finding has from there on.
  Sequence around(std::size_t at, std::size_t reach) {
    constexpr std::size_t mostAfter = 96;
    Sequence sequence;
    for (std::size_t i = 0; i < at; ++i)
      if (i < reach / 2 || i + reach >= at)
        sequence.calls.push_back(history[i]);
    if (own.calls.empty()) {
      changed = withArguments(history[at], true);
      feedPieces(changed, sequence);
      sequence.calls.push_back(changed);
    } else if (own.followsCapturedCall) {
      sequence.calls.push_back(history[at]);
    }
    if (task.model.isAfterCall || task.model.kind == "leak")
      for (std::size_t i = at + 1; i < std::min(history.size(), at + mostAfter);
           ++i)
        sequence.calls.push_back(history[i]);
    sequence.calls.insert(sequence.calls.end(), own.calls.begin(),
                          own.calls.end());
    return sequence;
  }

  bool hasModelsFault(const Sequence &sequence) const {
    return hasFault(session, task.model, [&](sandbox::Traps traps) {
      session.run(sequence, traps);
    });
  }

  /// With the captured arguments, the calls must not have the fault. If they
  /// do, it comes of a call that is missing.
  bool shows(const Sequence &sequence) const {
    if (!own.calls.empty() || !task.pieces.empty() ||
        withArguments(changed, false) == changed)
      return hasModelsFault(sequence);
    Sequence twin = sequence;
    std::ranges::replace(twin.calls, changed, withArguments(changed, false));
    return !hasModelsFault(twin) && hasModelsFault(sequence);
  }

  /// Which object a call has had is not known, so each is tried.
  bool search(Sequence &sequence) const {
    constexpr std::size_t mostVaried = 4;
    constexpr std::uint8_t mostChoices = 12;
    if (shows(sequence))
      return true;
    const std::size_t count = std::min(own.calls.size(), mostVaried);
    for (Call &call : std::span(sequence.calls)
                          .last(task.model.kind == "timeout" ? 0 : count))
      for (std::size_t i = 0; i < call.values.size(); ++i) {
        std::uint8_t &choice = call.values[i].choice;
        const std::uint8_t given = choice;
        if (session.drivers.all[call.driver].arguments[i].kind !=
                Argument::Kind::Object ||
            given == Value::null)
          continue;
        for (choice = 0; choice < mostChoices; ++choice)
          if (choice != given && shows(sequence))
            return true;
        choice = given;
      }
    return false;
  }

  /// Right after it has shown the fault.
  Sequence reduced(Sequence sequence) const {
    // The reducer keeps the last call, which a leak may not need.
    if (task.model.kind == "leak")
      sequence.calls.push_back(sequence.calls.back());
    else
      sequence.calls.resize(session.caller->transcript.calls.back().position +
                            1);
    const auto withoutSpare = [&](Sequence calls) {
      calls.calls.resize(calls.calls.size() -
                         (task.model.kind == "leak" ? 1 : 0));
      return calls;
    };
    if (task.model.kind != "timeout")
      Reducer{
          session.drivers,
          [&](const Sequence &shorter) { return shows(withoutSpare(shorter)); }}
          .dropCalls(sequence);
    return withoutSpare(sequence);
  }

  Session &session;
  const ProveTask &task;
  std::vector<Call> history;
  /// One of the two is the finding's: its synthesized calls, or the real one.
  Sequence own;
  Call changed;
};

} // namespace

ProveTask::Answer perform(Session &session, const ProveTask &task,
                          Status & /*status*/) {
  constexpr std::uint64_t hangMicroseconds = 200'000;
  if (task.model.kind == "timeout")
    session.timeoutMicroseconds =
        std::min(session.timeoutMicroseconds, hangMicroseconds);
  session.usesFakeStack = task.model.kind == "leak" ? 0 : 1;
  if (session.plan.isOfInputs()) {
    session.keepsOutput = true;
    ProveTask::Answer answer{
        .isShown = true, .reachesOut = reachesOut(session, task.model.input)};
    for (sandbox::SaidMessage &said : sandbox::collectConversation())
      answer.conversation.push_back(
          {said.verb, said.peer, std::move(said.bytes)});
    return answer;
  }
  if (!session.caller)
    return {hasFault(session, task.model, [&](sandbox::Traps traps) {
      session.runUnchanged(traps);
    })};

  const auto sequence = Rebuilder(session, task).run();
  if (!sequence)
    return {};
  session.run(*sequence);
  ProveTask::Answer answer{true};
  const Transcript &transcript = session.caller->transcript;
  for (const MadeCall &call : transcript.calls) {
    const std::uint32_t driver = sequence->calls[call.position].driver;
    answer.drivers.insert(driver);
    answer.isCxx |=
        session.drivers.all[driver].id.linkageName.starts_with("_Z");
  }
  answer.statements = describeCalls(session.drivers, *sequence, transcript,
                                    answer.isCxx ? Dialect::Cxx : Dialect::C);
  // Other calls' data comes along, which the finding's own input does not hold.
  const SecretFinder secrets(session.image, session.snapshot);
  // The program runs in a scratch folder, and may write nowhere else.
  const bool writes = std::ranges::any_of(
      sandbox::collectWritings().files, [](const auto &file) {
        return Path(file.first).parent_path() !=
               Path(pathOfValue(0)).parent_path();
      });
  for (const Call &call : sequence->calls)
    for (const Value &value : call.values)
      if (!secrets.find(value.bytes).empty() ||
          ((writes || value.choice == Value::pathOnly) &&
           (value.bytes.starts_with('/') || value.bytes.starts_with("../"))))
        return {};
  return answer;
}

} // namespace invivo::worker
