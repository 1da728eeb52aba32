#include "tools/worker/observing/shortening.h"

#include "tools/worker/observing/trial.h"

namespace invivo::worker {
namespace {

constexpr std::size_t shortestCut = 256;

class Shortener {
public:
  explicit Shortener(Session &session) : session(session), trial(session) {
    seen = trial.runUnchanged(session.plan.until);
    std::ranges::fill(seen.flags, '\0');
  }

  /// From the shortest up, so that all cuts together cost about what two runs
  /// of the whole do.
  void add(std::string_view input) {
    Texts fields = session.fieldsOf(input);
    const Behaviour whole = run(fields);
    const auto longest =
        std::ranges::max_element(fields, {}, &std::string::size);
    if (!session.plan.layout[longest - fields.begin()].hasContent())
      return;
    const std::string bytes = std::move(*longest);
    for (std::size_t size = shortestCut; 2 * size <= bytes.size(); size *= 2)
      // Some formats have their index at the end.
      for (const std::size_t tail : {std::size_t{0}, size / 2}) {
        // The whole alone can take all the time, and then short ones matter
        // most.
        if ((size > longInputSize && trial.isSpent()) ||
            trial.countOnlyIn(whole, seen) == 0)
          return;
        *longest =
            bytes.substr(0, size - tail) + bytes.substr(bytes.size() - tail);
        offer(fields);
      }
  }

  Texts cuts;

private:
  Behaviour run(const Texts &fields) {
    return trial.run({session.plan.layout, session.captured}, fields);
  }

  void offer(const Texts &fields) {
    const Behaviour cut = run(fields);
    if (cut.hasFaulted() || trial.countOnlyIn(cut, seen) == 0)
      return;
    seen.addBlocksOf(cut);
    cuts.push_back(encodeInput(session.plan.layout, fields, session.captured));
  }

  Session &session;
  Trial trial;
  /// The blocks that any cut has reached.
  Behaviour seen;
};

} // namespace

ShortenTask::Answer shorten(Session &session, const ShortenTask &task) {
  Shortener shortener(session);
  for (const Path &file : task.files)
    if (const auto input = readFile(file, maxInputSize))
      shortener.add(*input);
  return {std::move(shortener.cuts)};
}

} // namespace invivo::worker
