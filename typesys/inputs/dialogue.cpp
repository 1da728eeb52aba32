#include "typesys/inputs/dialogue.h"

#include <algorithm>
#include <array>
#include <map>

namespace invivo {
namespace {

class Rearranger {
public:
  Rearranger(Dialogue &steps, const Dialogue &captured,
             std::minstd_rand &random)
      : steps(steps), captured(captured), random(random) {}

  void run() {
    constexpr std::array changes = {
        &Rearranger::drop,      &Rearranger::dropRest, &Rearranger::repeat,
        &Rearranger::move,      &Rearranger::split,    &Rearranger::split,
        &Rearranger::join,      &Rearranger::splice,   &Rearranger::splice,
        &Rearranger::endEarly,  &Rearranger::pause,    &Rearranger::addPeer,
        &Rearranger::changePeer};
    if (steps.empty())
      steps = captured;
    else
      (this->*changes.at(below(changes.size())))();
  }

private:
  std::size_t below(std::size_t count) { return random() % count; }
  Dialogue::iterator anyStep() {
    return steps.begin() + static_cast<std::ptrdiff_t>(below(steps.size()));
  }
  /// A wait's number is no peer's.
  unsigned anyPeer() {
    const DialogueStep &step = *anyStep();
    return step.verb == Verb::Wait ? 0 : step.peer;
  }
  void insertAnywhere(DialogueStep step) {
    steps.insert(anyStep() + static_cast<std::ptrdiff_t>(below(2)), step);
  }

  void drop() { steps.erase(anyStep()); }
  void dropRest() { steps.erase(anyStep() + 1, steps.end()); }

  void repeat() {
    const auto step = anyStep();
    // Enough to fill a table.
    const std::size_t count = below(8) == 0 ? 2U << below(7) : 1;
    steps.insert(step, count, DialogueStep(*step));
  }

  void move() {
    const auto step = anyStep();
    const DialogueStep moved = *step;
    steps.erase(step);
    if (!steps.empty())
      insertAnywhere(moved);
  }

  void split() {
    const auto step = anyStep();
    if (step->bytes.size() < 2)
      return;
    DialogueStep start = *step;
    start.bytes = start.bytes.substr(0, 1 + below(start.bytes.size() - 1));
    step->bytes.remove_prefix(start.bytes.size());
    steps.insert(step, start);
  }

  void join() {
    const auto first = anyStep();
    const auto second =
        std::find_if(first + 1, steps.end(), [&](const DialogueStep &step) {
          return step.verb == Verb::Send && step.peer == first->peer;
        });
    if (first->verb != Verb::Send || second == steps.end())
      return;
    first->bytes = joined.assign(first->bytes).append(second->bytes);
    steps.erase(second);
  }

  void splice() {
    if (captured.empty())
      return;
    DialogueStep step = captured[below(captured.size())];
    if (below(2) == 0)
      step.peer = anyPeer();
    insertAnywhere(step);
  }

  void endEarly() {
    const auto step = anyStep();
    if (step->verb != Verb::Send)
      return;
    if (below(2) == 0)
      step->bytes = step->bytes.substr(0, below(step->bytes.size() + 1));
    steps.insert(step + 1,
                 {below(3) == 0 ? Verb::Reset : Verb::Close, step->peer});
  }

  /// Just beyond the usual time limits.
  void pause() {
    constexpr std::array<unsigned, 6> seconds = {1, 3, 6, 11, 31, 61};
    insertAnywhere({Verb::Wait, seconds.at(below(seconds.size()))});
  }

  /// A peer beyond the captured ones is like the one that its number gives
  /// modulo their count, so any number may be the right one.
  unsigned newPeer() {
    unsigned highest = 0;
    for (const DialogueStep &step : steps)
      highest = std::max(highest, step.verb == Verb::Wait ? 0 : step.peer);
    return (highest + 1 + below(highest + 1)) % mostPeers;
  }

  /// It does as another does, in turns with it or from some step on.
  void addPeer() {
    const unsigned model = anyPeer();
    const unsigned added = newPeer();
    const bool takesTurns = below(2) == 0;
    Dialogue all;
    Dialogue own;
    for (const DialogueStep &step : steps) {
      all.push_back(step);
      if (step.verb != Verb::Wait && step.peer == model)
        (takesTurns ? all : own).push_back({step.verb, added, step.bytes});
    }
    steps = std::move(all);
    steps.insert(anyStep() + 1, own.begin(), own.end());
  }

  void changePeer() {
    const unsigned peer = below(2) == 0 ? anyPeer() : newPeer();
    if (const auto step = anyStep(); step->verb != Verb::Wait)
      step->peer = peer;
  }

  Dialogue &steps;
  const Dialogue &captured;
  std::minstd_rand &random;
  /// A step may refer to it.
  std::string joined;
};

} // namespace

Dialogue decodeDialogue(std::string_view bytes) {
  Dialogue steps;
  while (!bytes.empty())
    steps.push_back(takeStep(bytes));
  return steps;
}

std::string encodeDialogue(const Dialogue &steps) {
  std::string bytes;
  for (const DialogueStep &step : steps) {
    bytes += {'\xff',
              '<',
              static_cast<char>(step.verb),
              static_cast<char>('0' + step.peer / 10),
              static_cast<char>('0' + step.peer % 10),
              '>',
              '\xfe'};
    bytes += step.bytes;
  }
  return bytes;
}

std::vector<std::string> splitByPeer(std::string_view bytes) {
  std::map<unsigned, Dialogue> byPeer;
  for (const DialogueStep &step : decodeDialogue(bytes))
    byPeer[step.peer].push_back(step);
  std::vector<std::string> parts;
  for (const auto &[peer, steps] : byPeer)
    if (byPeer.size() > 1)
      parts.push_back(encodeDialogue(steps));
  return parts;
}

std::size_t chooseMessage(const Dialogue &steps, std::size_t random) {
  const std::size_t count =
      std::ranges::count(steps, Verb::Send, &DialogueStep::verb);
  std::size_t passed = count == 0 ? 0 : random % count;
  for (std::size_t i = 0; i < steps.size(); ++i)
    if (steps[i].verb == Verb::Send && passed-- == 0)
      return i;
  return steps.size();
}

std::string rearrangeDialogue(Dialogue steps, const Dialogue &captured,
                              std::minstd_rand &random) {
  Rearranger rearranger(steps, captured, random);
  rearranger.run();
  return encodeDialogue(steps);
}

} // namespace invivo
