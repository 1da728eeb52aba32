#include "sandbox/search/search.h"

#include "sandbox/coverage/techniques.h"
#include "sandbox/guest/control.h"
#include "sandbox/search/streams.h"
#include "sandbox/search/stretching.h"

#include <cmath>

namespace invivo::search {
namespace {

constexpr unsigned turnOfLibFuzzer = 80;
constexpr unsigned turnOfTechnique = 24;
/// Deep enough for most recursions to fill the stack.
constexpr std::size_t longestTrial = 1 << 18;
/// The other executions reach the code that handles a mismatch.
constexpr unsigned periodOfUnpassed = 8;

/// Where there is no clock, in executions of a short input.
double estimateCost(std::string_view input) {
  constexpr double ofOneExecution = 256;
  return 1 +
         static_cast<double>(input.size() + sandbox::comparisons.callCount()) /
             ofOneExecution;
}

} // namespace

double Search::Technique::leastShare() const {
  if (fresh.empty() && !(waiting && isFresh))
    return 0;
  // A short queue is soon done with, and may be all that leads on.
  constexpr double ofShortQueue = 0.1;
  constexpr double shortQueue = 16;
  return std::max(eagerness,
                  ofShortQueue /
                      (1 + static_cast<double>(fresh.size()) / shortQueue));
}

Search::Search(Options given, const sandbox::Novelty &novelty)
    : options(std::move(given)), novelty(novelty),
      lab(options.edges, options.words,
          Lessons(options.lessons, novelty.counters()), options.seed),
      pool(novelty.counters(), options.edges.size()), scouted(novelty) {
  lab.mutateBytes = options.mutateBytes;
  lab.pickDonor = [this] {
    auto part =
        options.pickPart(pool.pick(lab.dice).input, lab.maxLength, lab.dice);
    return part ? std::move(part->bytes) : "";
  };
  const auto add = [&](std::string_view name, double eagerness,
                       std::function<Task(Part)> study) {
    if (sandbox::usesTechnique(name))
      techniques.push_back({std::move(study), eagerness, name == "text"});
  };
  add("comparisons", 0.2,
      [this](Part part) { return solver.study(std::move(part)); });
  add("text", 0.1,
      [this](Part part) { return recombiner.study(std::move(part)); });
  add("sizes", 0.04,
      [this](Part part) { return resizer.study(std::move(part)); });
  add("streams", 0.03,
      [this](Part part) { return studyStreams(lab, solver, std::move(part)); });
  add("stretching", 0.03,
      [this](Part part) { return stretch(lab, std::move(part)); });
  if (options.triesLonger)
    add("stretching", 0.02, [this](Part part) {
      // A field's own limit holds for every input.
      const bool isUnbounded =
          part.embed(part.bytes).size() + part.room - part.bytes.size() ==
          lab.maxLength;
      return overstretch(lab, std::move(part), isUnbounded ? longestTrial : 0);
    });
  shares = Shares(1 + techniques.size());
}

double Search::now() const {
  return options.mayUseClock ? static_cast<double>(__builtin_ia32_rdtsc())
                             : estimatedWork + lab.ownWork;
}

void Search::keep(std::string_view input, bool isFound) {
  const Pool::Entry *entry = pool.add(
      input, options.mayUseClock ? now() - executionStart : estimateCost(input),
      !isFound);
  constexpr double gainOfCounts = 0.05;
  if (isFound) {
    turnGain += entry && entry->newEdges > 0
                    ? std::sqrt(static_cast<double>(entry->newEdges))
                    : gainOfCounts;
    hasJustKept = true;
  }
  for (Technique &technique : techniques)
    if (entry && (entry->newEdges > 0 || technique.wantsTableReads) &&
        std::ranges::any_of(entry->positions, [&](std::size_t position) {
          return (lab.lessons.studied[position] & bitOf(technique)) == 0;
        }))
      technique.fresh.push_back(entry);
}

std::uint8_t Search::bitOf(const Technique &technique) const {
  return 1U << (&technique - techniques.data());
}

void Search::enter(const Technique &technique) {
  lab.slowness = usualCost > 0 ? technique.studied->cost / usualCost : 1;
  lab.hasNewEdge = technique.studied->newEdges > 0;
  lab.isGiven = technique.studied->isGiven;
  lab.news = technique.isFresh ? &technique.studied->news : nullptr;
}

std::optional<Candidate> Search::takeAsked() {
  const std::size_t longest =
      options.triesLonger ? 2 * longestTrial + lab.maxLength : lab.maxLength;
  while (lab.asked && lab.asked->input.size() > longest)
    std::exchange(lab.asked, std::nullopt)->waiter.resume();
  return std::exchange(lab.asked, std::nullopt);
}

void Search::beginStudy(Technique &technique) {
  technique.isFresh = !technique.fresh.empty() && !lab.dice.oneIn(16);
  if (technique.isFresh) {
    // Mostly the newest, as one step forward is often followed by the next.
    if (lab.dice.oneIn(4))
      std::swap(lab.dice.anyOf(technique.fresh), technique.fresh.back());
    technique.studied = technique.fresh.back();
    technique.fresh.pop_back();
  } else {
    technique.studied = &pool.pick(lab.dice);
  }
  for (const std::size_t position : technique.studied->positions)
    lab.lessons.studied[position] |= bitOf(technique);
  auto part =
      options.pickPart(technique.studied->input, lab.maxLength, lab.dice);
  if (!part)
    return;
  enter(technique);
  technique.task = technique.study(std::move(*part));
  technique.task.start();
  technique.waiting = takeAsked();
}

void Search::endTurn() {
  const double time = now();
  if (turnStart != 0) {
    const double work = time - turnStart;
    if (!current)
      usualCost +=
          (work / turnOfLibFuzzer - usualCost) / (usualCost == 0 ? 1 : 64);
    for (std::size_t i = 0; i < techniques.size(); ++i)
      shares.reserve(1 + i, techniques[i].leastShare());
    // So that a technique with nothing to do is not asked all the time.
    shares.account(current ? 1 + (current - techniques.data()) : 0,
                   std::max(work, 4 * usualCost), turnGain);
  }
  turnStart = time;
  turnGain = 0;
  const std::size_t way = pool.isEmpty() ? 0 : shares.next();
  current = way == 0 ? nullptr : &techniques[way - 1];
  executionsLeft = current ? turnOfTechnique : turnOfLibFuzzer;
}

const Candidate *Search::propose(std::size_t maxLength) {
  lab.maxLength = maxLength;
  if (repairing)
    return &*repairing;
  for (;;) {
    if (executionsLeft == 0)
      endTurn();
    if (!current)
      return nullptr;
    if (!current->waiting)
      beginStudy(*current);
    if (current->waiting)
      return &*current->waiting;
    executionsLeft = 0;
  }
}

std::uint8_t Search::tracing() {
  const Candidate *candidate = repairing ? &*repairing
                               : current ? &*current->waiting
                                         : nullptr;
  const bool passes =
      checksums.areKnown() && (candidate ? candidate->watch.mayPass
                                         : !lab.dice.oneIn(periodOfUnpassed));
  return (candidate ? candidate->watch.tracing : 0) |
         (passes ? TracingGate::checksums : 0);
}

bool Search::deservesRepair(bool isOverlong) {
  const sandbox::Execution &execution = sandbox::execution;
  if (isOverlong && (execution.ending != sandbox::Ending::Faulted ||
                     execution.hasRunOutOfTime()))
    return false;
  std::uint64_t fault = 0;
  constexpr std::size_t tellingFrames = 8;
  if (execution.ending == sandbox::Ending::Faulted)
    for (const auto &frame :
         std::span(execution.trace.frames)
             .first(std::min(execution.trace.depth, tellingFrames)))
      fault = fault * 31 + frame.address;
  bool isRare = fault != 0 && std::has_single_bit(++scoutedFaults[fault]);
  for (const Address place : execution.undefined.all())
    isRare |= std::has_single_bit(++scoutedFaults[place]);
  if (isRare || fault != 0)
    return isRare;
  // What a failed repair has lost gets another chance.
  constexpr std::uint64_t failuresBeforeForgetting = 16;
  if (checksums.failedRepairs() >=
      failuresAtScouting + failuresBeforeForgetting) {
    failuresAtScouting = checksums.failedRepairs();
    scouted = novelty;
  }
  if (current && current->waiting->watch.needsNewEdge && !scouted.hasNewEdge())
    return false;
  return scouted.note() && sandbox::Novelty(novelty).note();
}

void Search::finish(std::string_view input, bool hasSucceeded) {
  estimatedWork += estimateCost(input);
  lab.hasSucceeded = hasSucceeded;
  const bool wasKept = std::exchange(hasJustKept, false);
  if (repairing) {
    std::exchange(repairing, std::nullopt)->waiter.resume();
    repairing = takeAsked();
    return;
  }
  --executionsLeft;
  const bool repairs = !sandbox::comparisons.passed().empty() &&
                       deservesRepair(input.size() > lab.maxLength);
  if (repairs) {
    std::optional<Part> inner;
    if (current && current->waiting->part) {
      inner = *current->waiting->part;
      inner->bytes = current->waiting->bytes;
    }
    repair = checksums.repair(std::string(input), std::move(inner));
    repair.start();
    repairing = takeAsked();
  }
  if (!current)
    return;
  enter(*current);
  lab.hasSucceeded = hasSucceeded;
  lab.wasNovel = wasKept || repairs;
  std::exchange(current->waiting, std::nullopt)->waiter.resume();
  current->waiting = takeAsked();
}

} // namespace invivo::search
