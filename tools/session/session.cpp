#include "tools/session/session.h"
#include "capture/image/queries/snapshot_call.h"
#include "sandbox/synthesis/observer.h"

#include <malloc.h>

namespace invivo::worker {

Session::Session(const Setup &setup, const Image &image, Tiers tiers)
    : setup(setup), image(image),
      snapshot(image.snapshots.at(setup.plan.snapshot)),
      surroundings(image.surroundingsOf(snapshot)),
      point(image.pointOf(snapshot)), library(image, snapshot),
      sandbox(image, snapshot), tiers(std::move(tiers)) {}

Result<> Session::start(std::vector<CompiledFile> compiled,
                        std::string driversObject, Status &status) {
  executions = &status.allExecutions;
  files = std::move(compiled);
  if (plan.drivers)
    drivers = *plan.drivers;
  CompiledDrivers callers{drivers.all, std::move(driversObject)};
  // From a process's start, the host's own calls can be watched.
  if (hasDriversAtStart()) {
    callers.stubs = sandbox::observerStubs();
    for (std::size_t i = 0; i < files.size(); ++i)
      if (library.host.hasFile(
              image.sourceFiles[snapshot.files[i].source].path))
        callers.observedFiles.insert(i);
  }
  linked = INVIVO_TRY(
      linkFiles(image, snapshot, files, callers, sandbox::Sandbox::symbols()));
  if (plan.drivers) {
    codec = std::make_unique<synthesis::SequenceCodec>(drivers);
    caller = std::make_unique<sandbox::Caller>(sandbox, drivers,
                                               linked.code.drivers);
    sandbox::setObserver(linked.code.callees, {});
  }
  if (tiers.best.isOptimised())
    feedback = {linked.code, snapshot.pointFile};
  if (std::ranges::count(plan.layout, Field::Kind::Dialogue, &Field::kind) > 0)
    feedback.add(sandbox::flagsOfReplies());
  if (tiers.domains)
    keys = std::make_unique<sandbox::KeyReader>(linked.code);
  for (const Field &field : plan.layout)
    if (field.isObserved && field.storage == Field::Storage::InPlace)
      sandbox.allowWrites(
          SnapshotCall(image, snapshot).addressOf(field.place).value_or(0));
  // The compiler's memory would otherwise stay for the whole campaign.
  malloc_trim(0);
  INVIVO_TRY(sandbox.start(linked.code, plan.limits));
  sandbox.setUntil(plan.until);
  usesFakeStack = 1;
  reportsArithmetic = plan.checksUndefined;
  status.isRunningCode = true;
  return {};
}

void Session::setTimeout(bool isShort) const {
  timeoutMicroseconds = static_cast<std::uint64_t>(plan.limits.timeoutSeconds *
                                                   (isShort ? 1e4 : 1e6));
}

void Session::beginExecution(std::uint32_t failing, sandbox::Traps wanted) {
  executions->store(*executions + 1, std::memory_order_relaxed);
  heap.failingAllocation = failing;
  traps = wanted;
  // Each takes microseconds.
  constexpr std::uint64_t mostNativeChecks = 20'000;
  nativeTraps.allow(variations.run == sandbox::Variations::Run::Second
                        ? 0
                        : std::min(nativeChecksLeft, mostNativeChecks));
  if (keys)
    keys->clear();
}

void Session::endExecution() {
  sandbox::stopTracing();
  variations.end();
  nativeChecksLeft -= nativeTraps.takenInRun();
  if (setup.mayLeaveOutCode && execution.ending == sandbox::Ending::Abandoned)
    finish(NeedsOtherCode());
  if (const auto &entered = feedback.collect();
      !entered.empty() && tiers.choice == Tiers::Choice::AsNeeded) {
    ++quickRuns;
    for (const std::size_t file : entered)
      quickSources.insert(snapshot.files[file].source);
    // Only fuzzing may run on quick code. Other tasks' answers must not depend
    // on what the cache held.
    if (tiers.code != Code::Fastest)
      insistOnOptimised();
  }
}

void Session::executeWith(sandbox::Traps wanted, std::uint32_t failing,
                          const std::function<void()> &runOnce) {
  using Run = sandbox::Variations::Run;
  const auto runAs = [&](Run run) {
    variations.run = run;
    beginExecution(failing, wanted);
    runOnce();
    endExecution();
    variations.run = Run::Only;
  };
  if (wanted.undefined == 0)
    wanted.undefined = usualTraps.undefined;
  if (!wanted.actWithinCall() && usualTraps.variation.takesTwoRuns())
    wanted.variation = usualTraps.variation;
  if (!wanted.variation.takesTwoRuns())
    return runAs(Run::Only);
  std::ranges::sort(spared);
  variations.spared = spared;
  runAs(Run::First);
  // Where the timer has stepped in, the second run would differ anyway.
  if (execution.hasRunOutOfTime() || execution.hasSpun)
    return;
  const bool hasFaulted = execution.hasFault(sandbox::Fault::PoisonedAccess);
  runAs(Run::Second);
  // The second run has no checks of native code.
  if (hasFaulted && !execution.hasFault(sandbox::Fault::Uninitialised))
    runAs(Run::First);
}

const sandbox::Execution &Session::execute(const Layout &layout,
                                           const std::vector<FieldValue> &given,
                                           std::uint32_t failing,
                                           sandbox::Traps traps) {
  if (caller)
    caller->transcript.calls.clear();
  const auto runOnce = [&] { sandbox.run(layout, given); };
  executeWith(traps, failing, std::ref(runOnce));
  if (execution.ending == sandbox::Ending::Faulted &&
      execution.refusedCount > 0)
    lastGiven.emplace(layout, given);
  return execution;
}

const sandbox::Execution &Session::executeSequence(sandbox::Traps traps) {
  lastGiven.reset();
  sequence.followsCapturedCall &= !hasDriversAtStart();
  executeWith(traps, failingAllocation, [this] { caller->run(sequence); });
  return execution;
}

const sandbox::Execution &Session::run(const synthesis::Sequence &calls,
                                       sandbox::Traps wanted) {
  sequence = calls;
  return executeSequence(wanted);
}

Session::Repeater Session::repeater() {
  return [this, given = lastGiven, decoded = values, last = traps,
          failing = heap.failingAllocation](
             std::span<const sandbox::Refusal> granted) {
    sandbox::Traps wanted = last;
    wanted.granted = granted;
    values = decoded;
    if (given)
      execute(given->first, given->second, failing, wanted);
    else
      executeSequence(wanted);
  };
}

const std::vector<sandbox::Refusal> &Session::capturedRefusals() {
  if (!unchangedRefusals)
    runUnchanged();
  return *unchangedRefusals;
}

void Session::insistOnOptimised() const {
  if (!quickSources.empty())
    finish(NeedsOtherCode{quickSources});
}

const sandbox::Execution &Session::run(std::string_view input,
                                       sandbox::Traps traps) {
  if (codec) {
    codec->decode(input, sequence);
    return executeSequence(traps);
  }
  decodeInput(plan.layout, input, captured, values);
  return execute(plan.layout, values, failingAllocation, traps);
}

const sandbox::Execution &Session::runAs(const CapturedFields &fields,
                                         std::string_view input) {
  values.clear();
  std::vector<FieldValue> own;
  decodeInput(fields.layout, input, fields.captured, own);
  return execute(fields.layout, own);
}

bool Session::usesFile(std::size_t field) {
  const Layout layout = {plan.layout[field]};
  const Texts bytes = {captured[field]};
  std::vector<FieldValue> own;
  decodeInput(layout, bytes.front(), bytes, own);
  beginExecution(0, {});
  const bool isUsed = sandbox.runToInput(layout, own);
  endExecution();
  return isUsed;
}

std::optional<std::uint64_t> Session::addCheckpoint(std::string_view input) {
  decodeInput(plan.layout, input, captured, values);
  beginExecution(0, {});
  const auto skipped = sandbox.addCheckpoint(plan.layout, values);
  endExecution();
  return skipped;
}

void Session::skipLongStart() {
  constexpr std::uint64_t longStart = 100'000;
  if (std::exchange(hasTimedStart, true) || !plan.isOfInputs() ||
      plan.layout.empty() || !isServer(surroundings.activity))
    return;
  variations.startsAtInput = addCheckpoint(seed()).value_or(0) > longStart;
  if (!variations.startsAtInput)
    sandbox.dropCheckpoints();
}

void Session::addDeepCheckpoints() {
  const std::string input = seed();
  decodeInput(plan.layout, input, captured, values);
  beginExecution(0, {});
  sandbox.addDeepCheckpoints(plan.layout, values);
  endExecution();
}

bool Session::runInOriginals(std::string_view input) {
  const Layout &layout = plan.layout;
  decodeInput(layout, input, captured, values);
  std::vector<FieldValue> chosen = values;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    chosen[i].usesOriginal =
        layout[i].storage == Field::Storage::Borrowed &&
        (layout[i].isInMemory() || layout[i].kind == Field::Kind::Output);
    if (chosen[i].usesOriginal &&
        chosen[i].quantity > chosen[i].capturedQuantity)
      return false;
  }
  return std::ranges::any_of(chosen, &FieldValue::usesOriginal) &&
         execute(layout, chosen, failingAllocation).ending !=
             sandbox::Ending::Abandoned;
}

const sandbox::Execution &Session::runWithOnly(std::size_t field,
                                               std::string_view input,
                                               std::uint64_t slack) {
  const Layout &layout = plan.layout;
  decodeInput(layout, input, captured, values);
  std::vector<FieldValue> chosen = values;
  chosen[field].slack = slack;
  // A field that others depend on cannot change alone.
  if (std::ranges::any_of(
          layout, [](const Field &one) { return !one.relations.empty(); }))
    return execute(layout, chosen);
  return execute({layout[field]}, {chosen[field]});
}

std::optional<Wide> Session::lastResult() const {
  const std::uint64_t raw = continuation.result;
  if (plan.resultBits == 0 || raw == sandbox::Continuation::noResult)
    return std::nullopt;
  return NumberFormat{plan.resultBits, true}.numberOf(raw);
}

bool Session::hasOtherOutcome() const {
  const auto result = lastResult();
  return result && capturedResult && (*result <=> 0) != (*capturedResult <=> 0);
}

const Field *Session::changedGuess() const {
  for (std::size_t i = 0; i < values.size(); ++i)
    if (plan.layout[i].isGuessedNumber() &&
        values[i].quantity != values[i].capturedQuantity)
      return &plan.layout[i];
  return nullptr;
}

std::vector<std::string> Session::fieldsOf(std::string_view input) const {
  std::vector<std::string> fields = captured;
  splitInput(fields.size(), input, captured,
             [&](std::size_t i, std::string_view bytes) { fields[i] = bytes; });
  return fields;
}

std::string Session::withoutGuessedNumbers(std::string_view input) const {
  std::vector<std::string> fields = fieldsOf(input);
  for (std::size_t i = 0; i < fields.size(); ++i)
    if (const Field &field = plan.layout[i];
        field.isGuessedNumber() || field.kind == Field::Kind::CommandLine ||
        field.kind >= Field::Kind::Pieces)
      fields[i] = captured[i];
  return encodeInput(plan.layout, fields, captured);
}

const sandbox::Execution &Session::runUnchanged(sandbox::Traps traps) {
  values.clear();
  if (hasDriversAtStart()) {
    beginExecution(0, traps);
    caller->run({});
    endExecution();
  } else {
    execute({}, {}, 0, traps);
  }
  const sandbox::Execution &result = execution;
  capturedResult = lastResult();
  if (!unchangedRefusals)
    unchangedRefusals.emplace(result.refusedCalls().begin(),
                              result.ending == sandbox::Ending::Faulted
                                  ? result.refusedCalls().begin()
                                  : result.refusedCalls().end());
  for (std::size_t i = capturedNulls.size(); i < files.size(); ++i) {
    const std::size_t count = files[i].withNullArguments.size();
    capturedNulls.emplace_back(
        std::string_view(pointerAt<char>(linked.nullArguments[i]), count));
    for (std::size_t index = 0; index < count; ++index)
      if (const auto object = lastObjectOf({i, index}))
        capturedObjects[{i, index}] = *object;
  }
  return result;
}

const Field *Session::overrunArgument() const {
  if (execution.ending != sandbox::Ending::Faulted)
    return nullptr;
  const sandbox::Diagnosis diagnosis = sandbox.diagnose();
  return diagnosis.block && diagnosis.kind == "heap-buffer-overflow"
             ? sandbox.fieldAt(plan.layout, diagnosis.block->range.begin)
             : nullptr;
}

Session::KeptCounters Session::keepCounters() {
  savedCounters.clear();
  for (const AddressRange counters : feedback.all())
    savedCounters.append(pointerAt<char>(counters.begin), counters.size());
  return KeptCounters([this] {
    std::size_t at = 0;
    for (const AddressRange counters : feedback.all())
      at += savedCounters.copy(pointerAt<char>(counters.begin), counters.size(),
                               at);
  });
}

void Session::clearCounters() {
  for (const AddressRange counters :
       tiers.best.isOptimised() ? feedback.all() : linked.code.counters)
    std::fill_n(pointerAt(counters.begin), counters.size(), 0);
}

std::vector<sandbox::SpentCounters::Code> Session::countingCode() const {
  std::vector<sandbox::SpentCounters::Code> code;
  for (std::size_t i = 0; i < files.size(); ++i)
    if (!linked.code.isQuick[i])
      code.push_back({linked.text[i], linked.code.counters[i]});
  return code;
}

void Session::addLines(bool onlyReached, Lines &lines) const {
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::uint8_t *flag = pointerAt(linked.code.counters[i].begin);
    for (const auto &function : files[i].lines) {
      // The first flag is that of its entry.
      if ((onlyReached && *flag == 0) ||
          !library.contains(function.file, function.linkageName)) {
        flag += function.blocks.size();
        continue;
      }
      for (const auto &block : function.blocks)
        if (*flag++ != 0 || !onlyReached)
          lines[function.file].insert(block.lines.begin(), block.lines.end());
    }
  }
}

Texts Session::dictionaryWords() const {
  const auto isOfLibrary = [&](const DefinedFunction &function) {
    return library.contains(function.file, function.linkageName);
  };
  std::set<std::string> words;
  for (std::size_t i = 0; i < files.size(); ++i) {
    const std::uint32_t source = snapshot.files[i].source;
    const AddressRange counters = linked.code.counters[i];
    if (std::ranges::any_of(image.sourceFiles[source].functions, isOfLibrary) &&
        (caller || quickSources.contains(source) ||
         tiers.choice == Tiers::Choice::Quick ||
         std::any_of(pointerAt(counters.begin), pointerAt(counters.end),
                     std::identity())))
      words.insert(files[i].words.begin(), files[i].words.end());
  }
  return {words.begin(), words.end()};
}

std::string Session::redact(std::string text) {
  if (!secrets)
    secrets.emplace(image, snapshot);
  return secrets->redact(std::move(text));
}

std::optional<Session::Noted> Session::findNoted(const Frame &frame) const {
  const CompiledFile *file = frame.compiled;
  if (!file || capturedNulls.empty())
    return std::nullopt;
  const std::vector<std::string> &names = file->withNullArguments;
  const auto name = std::ranges::find(names, frame.function);
  if (name == names.end())
    return std::nullopt;
  return Noted(file - files.data(), name - names.begin());
}

std::optional<std::uint8_t> Session::newArgumentBits(const Frame &frame) const {
  const auto noted = findNoted(frame);
  if (!noted)
    return std::nullopt;
  const auto [file, index] = *noted;
  return pointerAt(linked.nullArguments[file])[index] &
         ~capturedNulls[file][index];
}

Address Session::firstPointerOf(const Frame &frame) const {
  const auto noted = findNoted(frame);
  return noted ? lastPointerOf(*noted) : 0;
}

Address Session::lastPointerOf(Noted function) const {
  const auto [file, index] = function;
  Address object = 0;
  std::memcpy(
      &object,
      pointerAt(linked.nullArguments[file] +
                objectOffset(files[file].withNullArguments.size(), index)),
      sizeof object);
  return object;
}

std::optional<sandbox::BlockInfo> Session::lastObjectOf(Noted function) const {
  const Address object = lastPointerOf(function);
  const auto block = heap.findNear(object);
  return block && block->range.contains(object) &&
                 !sandbox.fieldAt(plan.layout, block->range.begin)
             ? block
             : std::nullopt;
}

bool Session::gotOtherKindOfObject(const Frame &frame) const {
  const auto noted = findNoted(frame);
  if (!noted || !capturedObjects.contains(*noted))
    return false;
  const sandbox::BlockInfo &before = capturedObjects.at(*noted);
  const auto now = lastObjectOf(*noted);
  if (!now)
    return false;
  if (now->captured && before.captured)
    return now->captured->allocatedBy != before.captured->allocatedBy;
  // Calls in native and in JIT code cannot be compared.
  return now->captured || before.captured
             ? now->range.size() != before.range.size()
             : now->caller != before.caller;
}

} // namespace invivo::worker
