// Tries each driver on trivial input. That shows which objects can really be
// had, and what each function releases, accepts as null, or takes on trust.
#include "tools/triage/judge/verdict.h"
#include "tools/worker/recipes.h"
#include "tools/worker/tasks.h"
#include "typesys/inference/ranking.h"
#include "typesys/synthesis/mutator.h"
#include "typesys/synthesis/siblings.h"

#include <ctime>

namespace invivo::worker {
namespace {

using namespace synthesis;
using sandbox::Ending;
using Kind = Argument::Kind;

constexpr unsigned trivialVariants = 8;
/// For a function that may give an object, and has not yet.
constexpr unsigned mostVariants = 64;
constexpr unsigned mostPreparations = 64;

/// What to do about an argument for which no real object can be had.
enum class Lack : std::uint8_t { Waits, IsNull, IsInvented };

class DriverTrial {
public:
  DriverTrial(Session &session, const TryDriversTask &task, Status &status)
      : session(session), task(task), status(status), drivers(session.drivers),
        recipes(session), isTried(drivers.all.size()) {}

  TryDriversTask::Answer run() && {
    for (const bool followsCapturedCall : {true, false})
      if (session.run(Sequence{followsCapturedCall}).ending == Ending::Returned)
        recipes.learn({followsCapturedCall});
    for (const std::string &input : task.sequences)
      followHost(session.codec->decode(input));
    while (tryAll(Lack::Waits) || tryAll(Lack::IsNull))
      ;
    tryAll(Lack::IsInvented);
    // The crash may be a bug that any input shows, so it is for the judge.
    for (const Sequence &sequence : crashing)
      if (Driver &driver = drivers.all[sequence.calls.back().driver];
          !tryAfterOthers(sequence.calls.back().driver) && driver.isTarget)
        driver.example = session.codec->encode(sequence);

    // A library may end the process at a call that comes too early.
    for (const std::uint32_t index : exiting)
      tryAfterOthers(index);

    noteChecksOfSiblings(drivers, checkedNumbers);
    Drivers kept = drivers;
    kept.all.clear();
    for (std::uint32_t i = 0; i < drivers.all.size(); ++i)
      if (const Driver &driver = drivers.all[i]; driver.example.empty())
        answer.dropped.push_back({driver.id, reasons[i]});
      else
        kept.all.push_back(driver);
    answer.drivers = std::make_shared<Drivers>(std::move(kept));
    return std::move(answer);
  }

private:
  bool hasUsed(double share) const {
    return task.seconds > 0 &&
           static_cast<double>(std::clock() - startTime) / CLOCKS_PER_SEC >
               share * task.seconds;
  }
  /// A driver then gets only the tries that it needs to be kept.
  bool isInHurry() const { return hasUsed(0.5); }

  /// Takes examples and recipes from calls that a host has made.
  void followHost(const Sequence &whole) {
    Sequence start;
    for (const Call &call : whole.calls) {
      start.calls.push_back(call);
      const Driver &driver = drivers.all[call.driver];
      // A few tries are enough to get one that succeeds.
      constexpr unsigned mostTries = 4;
      if (hostsExamples.contains(call.driver) ||
          ++hostsTries[call.driver] > mostTries)
        continue;
      status.triedDriver = call.driver + 1;
      if (session.run(start).ending != Ending::Returned)
        return;
      if (!hasMadeLastCall(start) || hasFailed(driver))
        continue;
      hostsExamples[call.driver] = start;
      if (!driver.invents())
        recipes.learn(start);
    }
  }

  /// Of the last execution's last call.
  bool hasFailed(const Driver &driver) const {
    const MadeCall &call = session.caller->transcript.calls.back();
    return call.hasFailed || (driver.returnsPointer() && call.word == 0);
  }

  /// Gives the project's files to a function that turns plain data down.
  void tryFiles(Sequence &example) {
    constexpr unsigned mostReaders = 32;
    constexpr unsigned mostForEach = 8;
    constexpr std::uint64_t mostSteps = 60'000'000;
    const Driver &driver = drivers.all[example.calls.back().driver];
    const auto data =
        std::ranges::find_if(driver.arguments, [&](const Argument &one) {
          return one.hasContent() && one.elementSize == 1 && one.size == 0 &&
                 (one.kind != Kind::String || namesParser(driver.function));
        });
    if (task.files.empty() || data == driver.arguments.end() ||
        driver.invents() || readers == mostReaders || stepsOfFiles > mostSteps)
      return;
    Sequence sequence = example;
    Value &value =
        sequence.calls.back().values[data - driver.arguments.begin()];
    const auto succeeds = [&] {
      const Ending ending = session.run(sequence).ending;
      stepsOfFiles += session.continuation.stepsOfCall();
      return ending == Ending::Returned && hasMadeLastCall(sequence) &&
             !hasFailed(driver);
    };
    const bool hasSucceeded = succeeds();
    // Text too, as a file of one word may well be a name.
    for (const char *garbage :
         {"\x7f\x7f\x7f\x7f\x7f\x7f\x7f\x7f", "Some words, and no more.\n"})
      if (value = {0, garbage}; succeeds())
        return;
    ++readers;
    unsigned taken = 0;
    offerFiles(session, task.files, [&](const Path &path, std::string bytes) {
      value.bytes = std::move(bytes);
      const bool isTaken = succeeds();
      if (isTaken) {
        recipes.learn(sequence);
        answer.samples[path] = value.bytes;
        answer.sequences.push_back(session.codec->encode(sequence));
        if (++taken == 1 && !hasSucceeded)
          example = sequence;
      }
      return taken == mostForEach || stepsOfFiles > mostSteps
                 ? Reception::LastTry
             : isTaken ? Reception::Accepted
                       : Reception::Refused;
    });
  }

  /// Those that give objects come first, so that the others have a choice.
  bool tryAll(Lack lack) {
    bool hasTried = false;
    for (const bool wantsGivers : {true, false}) {
      if (hasTried && lack != Lack::IsInvented)
        break;
      for (std::uint32_t i = 0; i < drivers.all.size(); ++i)
        if (!isTried[i] && drivers.all[i].givenTypes().empty() != wantsGivers &&
            makeDo(drivers.all[i], lack)) {
          isTried[i] = hasTried = true;
          tryDriver(i);
        }
    }
    return hasTried;
  }

  /// Whether the driver can be tried.
  bool makeDo(Driver &driver, Lack lack) const {
    bool isFirst = true;
    for (Argument &argument : driver.arguments) {
      if (argument.kind != Kind::Object)
        continue;
      const bool canBeNull =
          !std::exchange(isFirst, false) && argument.mayBeNull;
      if (!recipes.of(argument).empty() || (canBeNull && lack != Lack::Waits))
        continue;
      if (lack != Lack::IsInvented)
        return false;
      if (recipes.of({.type = argument.type}).empty())
        argument.invent();
    }
    return true;
  }

  Value valueFor(const Argument &argument, unsigned variant, bool isFirst) {
    if (variant >= trivialVariants)
      return mutator.makeValue(argument);

    const bool isSparse = variant % 4 == 1 || variant % 4 == 2;
    if (isSparse && !isFirst && argument.mayBeNull)
      return {Value::null};
    if (isSparse && argument.kind == Kind::Number)
      return valueOfNumber(0);
    if (argument.isInvented() && variant >= 4)
      return mutator.makeValue(argument);
    if (argument.hasContent() && variant % 4 == 3)
      return {};
    if (argument.hasContent() && variant % 4 == 2 && !samples.empty())
      return {0, samples[variant / 4 % samples.size()]};
    return plainValue(argument);
  }

  Sequence variantOf(std::uint32_t index, unsigned variant) {
    const Driver &driver = drivers.all[index];
    Sequence sequence = recipes.prepare(driver, variant);
    Call call{index};
    bool isFirstOfItsSort = true;
    bool hasContent = false;
    for (const Argument &argument : driver.arguments) {
      const bool isFirst = argument.hasContent()
                               ? !std::exchange(hasContent, true)
                               : std::exchange(isFirstOfItsSort, false);
      call.values.push_back(valueFor(argument, variant, isFirst));
    }
    sequence.calls.push_back(std::move(call));
    return sequence;
  }

  bool hasMadeLastCall(const Sequence &sequence) const {
    const auto &calls = session.caller->transcript.calls;
    return !calls.empty() && calls.back().position + 1 == sequence.calls.size();
  }

  /// Keeps a few crashes of each driver, one for each place.
  Ending execute(const Sequence &sequence) {
    constexpr std::size_t mostCrashes = 4;
    const sandbox::Execution &execution = session.run(sequence);
    const std::uint32_t index = sequence.calls.back().driver;
    if (Driver &driver = drivers.all[index];
        execution.ending == Ending::Faulted && !hasHung() &&
        hasMadeLastCall(sequence) && !driver.invents() &&
        driver.crashes.size() < mostCrashes &&
        crashIds.emplace(index, identifyFault(session).value_or(Finding()).id)
            .second)
      driver.crashes.push_back(session.codec->encode(sequence));
    return execution.ending;
  }

  bool passes(const Sequence &sequence) {
    const Ending ending = execute(sequence);
    return hasMadeLastCall(sequence) &&
           (ending == Ending::Returned || ending == Ending::Escaped);
  }

  bool hasHung() const {
    return session.execution.hasFault(sandbox::Fault::Timeout);
  }

  std::string explainFailure(const Sequence &sequence) {
    if (!hasMadeLastCall(sequence))
      return "it reaches nothing, as it needs an object that nothing else "
             "holds";
    if (hasHung())
      return "it hangs on trivial input";
    if (const auto finding = identifyFault(session))
      return fmt::format("it crashes on trivial input: {} in {} at {}:{}",
                         finding->kind, finding->function, finding->file,
                         finding->line);
    return "it reaches no end: " + describeEnding(session);
  }

  /// After the driver's call has returned, notes which objects it released.
  /// Returns whether that is new.
  bool learnReleases(Driver &driver) const {
    const sandbox::Caller &caller = *session.caller;
    const auto given =
        caller.transcript.valuesOf(caller.transcript.calls.back(), driver);
    bool isNews = false;
    for (std::size_t i = 0; i < given.size(); ++i) {
      Argument &argument = driver.arguments[i];
      if (argument.kind != Kind::Object || given[i].isNull ||
          argument.fate >= Fate::TakenOver ||
          caller.objects.isLive(given[i].object))
        continue;
      // A part of a pool is no block that a driver could own.
      const Address address =
          caller.transcript.objects[given[i].object].address;
      const auto block = session.heap.findNear(address);
      const bool isFreed =
          block && block->isFreed && block->range.begin == address;
      argument.fate = isFreed ? Fate::Released : Fate::Kept;
      isNews |= isFreed;
    }
    return isNews;
  }

  bool hasGivenObject(const Driver &driver) const {
    const Transcript &transcript = session.caller->transcript;
    const MadeCall &call = transcript.calls.back();
    bool hasGiven = call.result != none;
    for (std::size_t i = 0; i < driver.arguments.size(); ++i)
      hasGiven |= driver.arguments[i].kind == Kind::Storage &&
                  transcript.valuesOf(call, driver)[i].object != none;
    return hasGiven;
  }

  void tryDriver(std::uint32_t index) {
    status.triedDriver = index + 1;
    if (hasUsed(1)) {
      reasons[index] = "the trial had no time left for it; raise --time, or "
                       "name it with --synthesize";
      return;
    }
    Driver &driver = drivers.all[index];
    std::optional<Sequence> example;
    bool wantsObject = !driver.givenTypes().empty() && !driver.invents();
    unsigned hangs = 0;
    std::optional<Sequence> crash;
    for (unsigned variant = 0;
         variant < (wantsObject && example ? mostVariants : trivialVariants) &&
         hangs < 2 && !(isInHurry() && (example || hangs > 0));
         ++variant) {
      Sequence sequence = variantOf(index, variant);
      if (!passes(sequence)) {
        hangs += hasHung() ? 1 : 0;
        if (crash)
          continue;
        if (hasMadeLastCall(sequence) &&
            session.execution.ending == Ending::Faulted)
          crash = sequence;
        reasons[index] = explainFailure(sequence);
        continue;
      }
      if (learnReleases(driver))
        return tryDriver(index);
      const bool isBetter = !example || (wantsObject && hasGivenObject(driver));
      if (!isBetter)
        continue;
      wantsObject &= !hasGivenObject(driver);
      if (!driver.invents() && session.execution.ending == Ending::Returned)
        recipes.learn(sequence);
      example = std::move(sequence);
    }
    if (const auto hosts = hostsExamples.find(index);
        hosts != hostsExamples.end() && !driver.invents() &&
        passes(hosts->second)) {
      if (learnReleases(driver))
        return tryDriver(index);
      example = hosts->second;
    }
    if (example) {
      tryFiles(*example);
      keep(*example);
    } else if (crash && hangs == 0 && !driver.invents()) {
      crashing.push_back(*crash);
    } else if (session.execution.ending == Ending::Exited &&
               !driver.invents()) {
      exiting.push_back(index);
    }
  }

  /// Another call may have to come first.
  bool tryAfterOthers(std::uint32_t index) {
    status.triedDriver = index + 1;
    const auto subjectOf = [](const Driver &driver) {
      const auto types = driver.takenTypes();
      return types.empty() ? none : types.front();
    };
    unsigned tries = 0;
    for (const Driver &other : drivers.all) {
      if (hasUsed(1))
        break;
      if (other.example.empty() || other.invents() ||
          subjectOf(other) != subjectOf(drivers.all[index]) ||
          !other.givenTypes().empty())
        continue;
      Sequence sequence = session.codec->decode(other.example);
      sequence.calls.push_back(plainCall(drivers, index));
      if (sequence.calls.size() <= Sequence::mostCalls && passes(sequence)) {
        keep(sequence);
        return true;
      }
      if (++tries == mostPreparations || hasHung())
        break;
    }
    return false;
  }

  void keep(const Sequence &example) {
    Driver &driver = drivers.all[example.calls.back().driver];
    driver.example = session.codec->encode(example);
    for (std::size_t i = 0; i < driver.arguments.size(); ++i) {
      const auto copesWith = [&](Value value) {
        constexpr std::uint64_t modestMemory = 4 * megabyte;
        Sequence changed = example;
        changed.calls.back().values[i] = std::move(value);
        return execute(changed) != Ending::Faulted &&
               (driver.arguments[i].kind != Kind::Number ||
                session.heap.bytesInUse() < modestMemory);
      };
      Argument &argument = driver.arguments[i];
      if (argument.mayBeNull && !copesWith({Value::null}) &&
          !identifyFault(session).value_or(Finding()).isMemoryError)
        argument.mayBeNull = false;
      // Data that end just after their first byte find what looks ahead.
      if (driver.isTarget && !driver.invents() &&
          argument.kind == Kind::Buffer && argument.elementSize == 1 &&
          argument.size == 0)
        for (int byte = 0; byte <= UCHAR_MAX && !hasHung() && !isInHurry();
             ++byte)
          copesWith({0, std::string(1, static_cast<char>(byte))});
      if (argument.kind != Kind::Number || !argument.valueNames.empty() ||
          argument.format.isFloat)
        continue;
      std::uint64_t most = 4;
      for (const std::int64_t far : {64, 4096, 1 << 24, -1}) {
        if (!copesWith(valueOfNumber(far))) {
          argument.usualMost = std::min<std::uint64_t>(most, 4096);
          break;
        }
        most = far;
        if (far == 1 << 24 && hasMadeLastCall(example) && hasFailed(driver))
          checkedNumbers.insert(&argument);
      }
    }
  }

  Session &session;
  const TryDriversTask &task;
  const Texts &samples = task.samples;
  Status &status;
  const std::clock_t startTime = std::clock();
  Drivers &drivers;
  Recipes recipes;
  SequenceMutator mutator{drivers, samples, nullptr};
  std::vector<bool> isTried;
  TryDriversTask::Answer answer;
  /// By driver.
  std::map<std::uint32_t, Sequence> hostsExamples;
  std::map<std::uint32_t, unsigned> hostsTries;
  /// The functions that have been given files, and what that has cost.
  unsigned readers = 0;
  std::uint64_t stepsOfFiles = 0;
  std::map<std::uint32_t, std::string> reasons;
  /// A call of each driver that always crashes.
  std::vector<Sequence> crashing;
  std::vector<std::uint32_t> exiting;
  std::set<std::pair<std::uint32_t, std::string>> crashIds;
  /// A value far out of range has made their calls fail, and done no harm.
  std::set<const Argument *> checkedNumbers;
};

} // namespace

TryDriversTask::Answer perform(Session &session, const TryDriversTask &task,
                               Status &status) {
  if (session.runUnchanged().ending == Ending::Faulted)
    finish(Unsuitable{"its captured call fails unchanged"});
  session.setTimeout(true);
  return DriverTrial(session, task, status).run();
}

} // namespace invivo::worker
