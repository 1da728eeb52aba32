#include "capture/collector/calls/call_sample.h"

#include "capture/collector/calls/filter_plan.h"

namespace invivo {
namespace {

using protocol::CallFilter;

/// A value that takes more than these is a counter or the like, not a state.
constexpr std::size_t mostStates = 5;
/// Each has cost a fork. Beyond them, each program gets a last try or two.
constexpr unsigned mostRefusals = 32;
constexpr unsigned lateRefusals = 2;
/// About as many calls as the runtime turns down in a quarter of a second.
constexpr std::uint64_t mostEffort = 4'000'000;

} // namespace

void CallSample::setSignature(const Signature &signature) {
  commonFilter = planState(signature);
}

void CallSample::noteRefusal(const Offer &offer, unsigned cost) {
  refusals += cost;
  programs.at(offer.program).refusals += cost;
}

bool CallSample::takesSnapshots(const InProgram &own) const {
  return refusals < mostRefusals || own.refusals < lateRefusals;
}

bool CallSample::wantsEveryCall(const InProgram &own) const {
  return kept.size() < quota.firstCalls && takesSnapshots(own);
}

bool CallSample::wantsCalls(const std::string &program) const {
  const auto found = programs.find(program);
  if (found == programs.end() || wantsEveryCall(found->second))
    return true;
  const InProgram &own = found->second;
  return own.idleOffers < quota.patience && own.effort < mostEffort &&
         (takesSnapshots(own) || seeds.wanted() != CallFilter::Data::None);
}

void CallSample::noteNewRun(const std::string &program) {
  constexpr unsigned mostIdleRuns = 64;
  constexpr unsigned offersOfRun = 4;
  const auto found = programs.find(program);
  if (found == programs.end() || seeds.wanted() == CallFilter::Data::None ||
      ++found->second.idleRuns > mostIdleRuns)
    return;
  InProgram &own = found->second;
  own.idleOffers = std::min(own.idleOffers, quota.patience - offersOfRun);
  own.effort = std::min(own.effort, mostEffort - 1);
}

CallFilter CallSample::filterFor(const std::string &program) {
  const InProgram &own =
      programs.try_emplace(program, commonFilter).first->second;
  CallFilter filter = own.filter;
  filter.mode = wantsEveryCall(own) ? CallFilter::Mode::EveryCall
                                    : CallFilter::Mode::Differing;
  planData(seeds.layout, filter);
  filter.wanted = seeds.wanted();
  return filter;
}

void CallSample::note(const Offer &offer) {
  InProgram &own = programs.at(offer.program);
  own.effort += offer.traits.effort;
  ++own.idleOffers;
  contexts.emplace(offer.program, offer.traits.callers);
  for (std::size_t half = 0; half < std::size_t{2} * own.filter.wordCount;
       ++half) {
    const unsigned shift = half % 2 * 32;
    std::set<std::uint32_t> &values = own.values[half];
    if (values.size() <= mostStates)
      values.insert(offer.traits.state.at(half / 2) >> shift);
    if (values.size() > mostStates)
      own.filter.noise.at(half / 2) |= 0xffff'ffffULL << shift;
  }
}

CallSample::Novelty CallSample::noveltyOf(const Offer &offer,
                                          std::size_t count) const {
  CallFilter filter = programs.at(offer.program).filter;
  planData(seeds.layout, filter);
  Novelty novelty = Novelty::Program;
  for (std::size_t i = 0; i < count; ++i) {
    const Offer &other = kept[i].offer;
    if (other.program != offer.program)
      continue;
    std::uint64_t difference = 0;
    for (std::size_t word = 0; word < filter.wordCount; ++word)
      difference |=
          (other.traits.state.at(word) ^ offer.traits.state.at(word)) &
          ~filter.noise.at(word);
    novelty = std::min(novelty, other.traits.callers != offer.traits.callers
                                    ? Novelty::Callers
                                : difference != 0 ? Novelty::State
                                                  : Novelty::None);
  }
  return novelty;
}

std::optional<std::size_t> CallSample::placeFor(const Offer &offer) const {
  if (kept.size() < quota.firstCalls)
    return kept.size();
  const Novelty novelty = noveltyOf(offer, kept.size());
  if (novelty == Novelty::None)
    return std::nullopt;
  std::size_t weakest = 0;
  Novelty least = Novelty::Program;
  for (std::size_t i = 1; i < kept.size(); ++i)
    if (const Novelty own = noveltyOf(kept[i].offer, i); own <= least) {
      weakest = i;
      least = own;
    }
  // Neighbouring tests are alike, so each further place takes twice the
  // callers.
  const bool isDue =
      kept.size() < quota.eagerSnapshots || novelty == Novelty::Program ||
      contexts.size() >= quota.eagerSnapshots
                             << (kept.size() - quota.eagerSnapshots);
  if (least != Novelty::None && kept.size() < quota.snapshots && isDue)
    return kept.size();
  return least < novelty ? std::optional(weakest) : std::nullopt;
}

bool CallSample::wantsSnapshot(const Offer &offer) const {
  return takesSnapshots(programs.at(offer.program)) && placeFor(offer);
}

std::optional<std::size_t>
CallSample::addSnapshot(Offer offer, std::size_t number,
                        const Snapshot &snapshot, const ProcessMemory &memory) {
  InProgram &own = programs.at(offer.program);
  const std::size_t place = placeFor(offer).value_or(kept.size());
  own.idleOffers = 0;
  // Only a snapshot shows where they are in this program.
  if (!std::exchange(own.hasGlobals, true))
    addGlobals(snapshot, memory, own.filter, offer.traits);
  std::optional<std::size_t> replaced;
  if (place < kept.size()) {
    replaced = kept[place].number;
    kept.erase(kept.begin() + static_cast<std::ptrdiff_t>(place));
  }
  kept.push_back({std::move(offer), number});
  return replaced;
}

std::uint64_t CallSample::addSeed(const Offer &offer,
                                  const std::vector<std::string> &fields) {
  const std::uint64_t size = seeds.add(offer.traits, fields);
  if (InProgram &own = programs.at(offer.program); size > 0)
    own.idleOffers = own.idleRuns = 0;
  return size;
}

std::vector<std::size_t> CallSample::bestSnapshots() const {
  std::vector<std::pair<Novelty, std::size_t>> ranked;
  ranked.reserve(kept.size());
  for (std::size_t i = 0; i < kept.size(); ++i)
    ranked.emplace_back(noveltyOf(kept[i].offer, i), kept[i].number);
  std::ranges::sort(ranked, {}, [](const auto &entry) {
    return std::pair(-static_cast<int>(entry.first), entry.second);
  });
  std::vector<std::size_t> numbers;
  // A snapshot that was kept for its state is dropped if that difference has
  // turned out to be noise.
  for (const auto &[novelty, number] : ranked)
    if (novelty != Novelty::None || numbers.size() < quota.firstCalls)
      numbers.push_back(number);
  return numbers;
}

} // namespace invivo
