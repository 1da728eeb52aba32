// Which of a call's candidates behave as data, as checked numbers or as a
// stream.
#include "capture/image/queries/snapshot_call.h"
#include "sandbox/diagnosis/leaks.h"
#include "sandbox/memory/shadow.h"
#include "tools/triage/identity/hangs.h"
#include "tools/worker/observing/observe.h"
#include "typesys/inference/probes.h"
#include "typesys/inputs/captured_fields.h"
#include "typesys/support/words.h"

#include <numeric>

namespace invivo::worker {
namespace {

using sandbox::Ending;

/// Far enough to see the use of data that the call only stores.
constexpr Until intoHost = {true, 100'000};

bool hasFaultedInHost(Session &session) {
  if (session.execution.ending != Ending::Faulted)
    return false;
  const Frame *site = identityIn(session).chooseSite(
      session.stacks.read(session.execution.trace));
  return !site || site->owner != Frame::Owner::Library;
}

/// With its captured bytes in a new block, the call does the same, and does not
/// reach the old ones by some other pointer.
bool canBeMoved(Trial &trial, const Field &field, const std::string &captured,
                const Until &until) {
  Session &session = trial.session;
  if (!trial.isAlikeInLibrary(trial.run(field, captured, captured)))
    return false;
  if (field.storage != Field::Storage::Borrowed)
    return true;
  const Address start =
      capturedStart(field, SnapshotCall(session.image, session.snapshot))
          .value_or(0);
  session.sandbox.forbidden = {
      start, std::max(start, alignDown(start + captured.size(),
                                       sandbox::shadowGranule))};
  session.sandbox.setUntil({});
  const bool isReached = trial.run(field, captured, captured).hasFaulted();
  session.sandbox.setUntil(until);
  session.sandbox.forbidden = {};
  return !isReached;
}

/// Whether the call uses the pointer that leads to the field. One that is left
/// over in an unset struct may lead to anything that the program reads.
bool followsPointerTo(Trial &trial, const Field &field, const Behaviour &same) {
  Field pointer{
      .kind = Field::Kind::Number, .place = field.place, .domain = {0, 1}};
  pointer.place.offsets.pop_back();
  pointer.place.format = Place().format;
  const SnapshotCall call(trial.session.image, trial.session.snapshot);
  const auto holder = call.addressOf(pointer.place);
  // A constant has been set.
  return (holder && !call.isWritable(*holder)) ||
         trial.run(pointer, encodeNumber(pointer, 1),
                   encodeNumber(pointer, 0)) != same;
}

/// State is told from data by how it takes a change: it is trusted.
std::optional<Field> observeData(Trial &trial, Field field,
                                 const std::string &captured,
                                 const Until &until) {
  if (field.isInMemory() && !canBeMoved(trial, field, captured, until))
    return std::nullopt;
  // A file that only the host reads, after the call, is not the call's data.
  trial.session.sandbox.setUntil(field.isInMemory() ? until : Until());
  const auto restore =
      gsl::finally([&] { trial.session.sandbox.setUntil(until); });
  const Behaviour same = trial.run(field, captured, captured);
  if (field.storage == Field::Storage::InPlace &&
      !followsPointerTo(trial, field, same))
    return std::nullopt;
  bool hasEffect = false;
  bool alwaysFaults = true;
  for (const std::string &bytes : scrambled(captured)) {
    const Behaviour changed = trial.run(field, captured, bytes);
    if (field.isInMemory() && !trial.session.hasLeftCall() &&
        hasFaultedInHost(trial.session))
      return std::nullopt;
    hasEffect |= changed != same;
    alwaysFaults &= changed.hasFaulted() && !trial.session.hasLeftCall();
  }
  const std::size_t count = captured.size() / field.elementSize;
  bool needsLength = true;
  for (const std::size_t shorter : {count - 1, count / 2}) {
    const Behaviour changed = trial.run(
        field, captured, captured.substr(0, shorter * field.elementSize));
    hasEffect |= changed != same;
    needsLength &= changed.hasFaulted();
  }
  // Other numbers, such as a width and a height, have to fit it.
  if (needsLength && field.isInMemory())
    field.domain.least = count;
  return hasEffect && !(alwaysFaults && field.isInMemory())
             ? std::optional(field)
             : std::nullopt;
}

/// Only a function that turns down the far values has to take any.
bool isCheckedNumber(Trial &trial, const Field &field,
                     const std::string &captured) {
  const auto runWith = [&](Wide value) {
    return trial.run(field, captured, encodeNumber(field, value));
  };
  bool hasEffect = false;
  for (const Wide value : farValuesOf(field)) {
    const Behaviour far = runWith(value);
    if (far.hasFaulted() || far.ending == Ending::OutOfSteps)
      return false;
    hasEffect |= !trial.isAlikeInLibrary(far);
  }
  for (const Wide value : {0, 1, 2})
    hasEffect = hasEffect || !trial.isAlikeInLibrary(runWith(value));
  return hasEffect;
}

std::size_t countLostBlocks(const Session &session) {
  return sandbox::findLostBlocks(session.linked.code)
      .value_or(sandbox::Blocks())
      .size();
}

/// Whether the pieces, each in a call of its own, run other code than together.
/// If not, the function keeps nothing for a next call, and may not expect one.
bool carriesState(Trial &trial, std::size_t piece, const Behaviour &fed) {
  const Field &field = trial.session.plan.layout.front();
  const std::string &data = trial.session.captured.front();
  Behaviour apart{.flags = std::string(fed.flags.size(), '\0')};
  for (std::size_t at = 0; at < data.size(); at += piece)
    apart.addBlocksOf(trial.run(field, data, data.substr(at, piece)));
  return trial.countOnlyIn(fed, apart) + trial.countOnlyIn(apart, fed) > 0;
}

/// A function takes its data in pieces if, wherever those are cut, the library
/// does all that it did before, loses no block, and the host notices nothing.
std::optional<Field> observePieces(Trial &trial, Field field) {
  Session &session = trial.session;
  const std::string &data = session.captured.front();
  const std::size_t size = data.size();
  constexpr std::size_t shortest = 4;
  if (size < shortest || trial.runUnchanged({}).ending != Ending::Returned)
    return std::nullopt;
  const std::size_t lost = countLostBlocks(session);
  const Wide whole = trial.unchanged.result.value_or(0);
  const auto runIn = [&](std::size_t piece) {
    return trial.run(
        {{session.plan.layout.front(), field}, {data, encodeNumber(field, 0)}},
        {data, encodeNumber(field, std::min<Wide>(piece, field.domain.most))});
  };
  const std::array pieces = {size / 2 + 1, size / 3 + 1, size / 5 + 1,
                             size / 31 + 1};
  Feeding &feeding =
      field.feeding = {session.plan.resultBits, INT64_MIN, INT64_MAX};
  std::set<Wide> results;
  bool returnsLength = true;
  bool addsUp = whole != 0;
  // State need not show in the branches that this data takes.
  bool hasState = hasWord(session.plan.function,
                          {"feed", "update", "push", "write", "append", "add",
                           "chunk", "consume", "put", "more"});
  for (const std::size_t piece : pieces) {
    const Behaviour fed = runIn(piece);
    if (fed.ending != Ending::Returned ||
        trial.countOnlyIn(trial.unchanged, fed) > 0 ||
        countLostBlocks(session) > lost)
      return std::nullopt;
    const std::vector<Wide> &own = session.sandbox.resultsOfPieces();
    results.insert(own.begin(), own.end());
    returnsLength &=
        std::ranges::count(own, std::min<Wide>(piece, field.domain.most)) ==
        std::ssize(own);
    addsUp &= std::accumulate(own.begin(), own.end(), fed.result.value_or(0)) ==
              whole;
    hasState = hasState || carriesState(trial, piece, fed);
  }
  const Wide least = *results.begin();
  if (!hasState || (results.size() > 1 && least < 0))
    return std::nullopt;
  feeding = {feeding.bits,
             results.size() == 1 ? least : std::min<Wide>(least, 1),
             results.size() == 1 ? least : INT64_MAX, returnsLength, addsUp};
  if (trial.runUnchanged(intoHost).hasFaulted())
    trial.runUnchanged({});
  const Behaviour &real = trial.unchanged;
  const bool isUnnoticed = std::ranges::all_of(pieces, [&](std::size_t piece) {
    const Behaviour fed = runIn(piece);
    return fed.ending == real.ending && fed.writings == real.writings &&
           (fed.result == real.result ||
            std::min(fed.result, real.result) > INT32_MAX) &&
           (real.ending == Ending::OutOfSteps ||
            trial.countOnlyIn(real, fed) == 0);
  });
  return isUnnoticed ? std::optional(field) : std::nullopt;
}

} // namespace

ObserveTask::Answer observeCall(Trial &trial) {
  constexpr std::size_t mostData = 2;
  const Layout &layout = trial.session.plan.layout;
  ObserveTask::Answer answer;
  std::set<std::string> found;
  Until until = intoHost;
  if (std::ranges::any_of(layout,
                          [](const Field &one) {
                            return one.isObserved && one.hasContent();
                          }) &&
      trial.runUnchanged(until).hasFaulted())
    trial.runUnchanged(until = {});
  for (std::uint32_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    const std::string &captured = trial.session.captured[i];
    if (!field.isObserved || found.contains(field.name))
      continue;
    std::optional<Field> kept;
    if (field.kind == Field::Kind::Pieces)
      kept = observePieces(trial, field);
    else if (field.kind == Field::Kind::Schedule)
      kept = (!layout.front().isObserved || !found.empty()) &&
                     dependsOnOrder(trial, field)
                 ? std::optional(field)
                 : std::nullopt;
    else if (field.kind == Field::Kind::Number)
      kept = !trial.runUnchanged({}).hasFaulted() &&
                     isCheckedNumber(trial, field, captured)
                 ? std::optional(field)
                 : std::nullopt;
    else if (found.size() < mostData)
      kept = observeData(trial, field, captured, until);
    if (kept) {
      found.insert(field.name);
      answer.fields.emplace_back(i, std::move(*kept));
    }
  }
  return answer;
}

} // namespace invivo::worker
