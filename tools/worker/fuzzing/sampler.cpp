#include "tools/worker/fuzzing/sampler.h"

#include <bit>

namespace invivo::worker {
namespace {

constexpr std::uint64_t fillPeriod = 128;
constexpr unsigned mostFillSuspects = 32;
constexpr unsigned mostPickedSeeds = 32;
constexpr std::size_t mostInputs = 256;
constexpr std::uint64_t mostBytes = 16 * megabyte;

} // namespace

bool Sampler::hasRareOverflow() {
  bool isRare = false;
  for (const Address place : session.execution.overflows.all())
    isRare |= std::has_single_bit(++overflows[place]);
  return isRare;
}

/// It only raises a suspicion, as optimised code reads ahead.
bool Sampler::dependsOnFill(std::string_view input) {
  const auto outline = [&] {
    std::size_t path = 0;
    for (const AddressRange counters : session.feedback.counters())
      path =
          path * 31 + std::hash<std::string_view>()(
                          {pointerAt<char>(counters.begin), counters.size()});
    return std::tuple(path, session.execution.ending, session.lastResult());
  };
  const auto usual = outline();
  const auto restore = session.keepCounters();
  session.clearCounters();
  // Other values may well make a loop endless.
  const std::uint64_t usualTime = session.timeoutMicroseconds;
  session.setTimeout(true);
  session.run(input, {.variation = {sandbox::Variation::Subject::Fill}});
  session.timeoutMicroseconds = usualTime;
  return outline() != usual;
}

/// They stay evenly spread over the slice.
void Sampler::pick(std::string_view input) {
  picks.emplace_back(input);
  if (picks.size() < mostInputs && picks.size() * input.size() < mostBytes)
    return;
  std::erase_if(picks, [isOdd = true](const std::string &) mutable {
    return isOdd = !isOdd;
  });
  pickPeriod *= 2;
}

bool Sampler::screen(std::string_view input, bool triesFill) {
  if (suspects.size() >= mostInputs || suspectBytes >= mostBytes)
    return false;
  if (!hasRareOverflow()) {
    if (!triesFill || fillSuspects == mostFillSuspects || !dependsOnFill(input))
      return false;
    ++fillSuspects;
  }
  suspects.emplace_back(input);
  suspectBytes += input.size();
  return true;
}

void Sampler::note(std::string_view input) {
  ++count;
  if (!screen(input, count % fillPeriod == 1) && count % pickPeriod == 0)
    pick(input);
}

void Sampler::noteSeed(std::string_view input) {
  if (!screen(input, true) && ++seeds <= mostPickedSeeds)
    pick(input);
}

} // namespace invivo::worker
