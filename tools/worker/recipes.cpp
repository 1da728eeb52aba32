#include "tools/worker/recipes.h"

namespace invivo::worker {

using namespace synthesis;

Recipes::Recipes(Session &session) : session(session) {
  for (const Driver &driver : session.drivers.all)
    for (const std::uint32_t type : driver.takenTypes())
      for (const bool isConsumed : {false, true})
        known[{type, isConsumed}];
}

void Recipes::learn(const Sequence &sequence) {
  constexpr std::size_t longest = 6;
  constexpr std::size_t mostOfEachSort = 4;
  if (sequence.calls.size() > longest)
    return;
  const Transcript &transcript = session.caller->transcript;
  const auto isFromLastCall = [&](std::uint32_t index) {
    while (transcript.objects[index].source == LiveObject::Source::Link)
      index = transcript.objects[index].parent;
    const LiveObject &object = transcript.objects[index];
    return sequence.calls.empty() ||
           (object.source == LiveObject::Source::Call &&
            object.index + 1 == transcript.calls.size());
  };
  for (auto &[need, own] : known) {
    auto &[sequences, directCount] = own;
    if (directCount == mostOfEachSort)
      continue;
    const std::uint32_t found = session.caller->objects.choose(
        {.type = need.first,
         .fate = need.second ? Fate::Released : Fate::Stays},
        0);
    if (found == none || !(sequences.empty() || isFromLastCall(found)))
      continue;
    if (transcript.objects[found].source != LiveObject::Source::Link)
      sequences.insert(sequences.begin() +
                           static_cast<std::ptrdiff_t>(directCount++),
                       sequence);
    else if (sequences.size() - directCount < mostOfEachSort)
      sequences.push_back(sequence);
  }
}

const std::vector<Sequence> &Recipes::of(const Argument &argument) const {
  return known.at(needOf(argument)).sequences;
}

Sequence Recipes::prepare(const Driver &driver, unsigned variant) const {
  Sequence whole;
  // The first object is made last, as the newest is chosen first.
  for (auto argument = driver.arguments.rbegin();
       argument != driver.arguments.rend(); ++argument) {
    if (argument->kind != Argument::Kind::Object || of(*argument).empty())
      continue;
    const Sequence &part =
        of(*argument)[(variant + variant / 4) % of(*argument).size()];
    if (whole.calls.size() + part.calls.size() >= Sequence::mostCalls)
      break;
    whole.followsCapturedCall |= part.followsCapturedCall;
    whole.calls.insert(whole.calls.end(), part.calls.begin(), part.calls.end());
  }
  return whole;
}

} // namespace invivo::worker
