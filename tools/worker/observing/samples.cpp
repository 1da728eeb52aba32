#include "tools/worker/observing/samples.h"

#include "tools/worker/observing/trial.h"

namespace invivo::worker {
namespace {

/// Tells files that get as far as the captured data from those that are turned
/// down like garbage.
class SampleTrial {
public:
  explicit SampleTrial(Session &session) : session(session), trial(session) {
    seen = trial.runUnchanged(session.plan.until);
    success = outcomeOf(seen);
    garbage = run(scrambled(session.captured.front()).back());
    failure = outcomeOf(garbage);
    distinctive = trial.unchanged;
    for (std::size_t i = 0; i < garbage.flags.size(); ++i)
      distinctive.flags[i] =
          garbage.flags[i] != 0 ? '\0' : distinctive.flags[i];
  }

  Reception offer(const Path &path, std::string bytes) {
    constexpr std::size_t mostSamples = 256;
    const Behaviour behaviour = run(bytes);
    const bool isAccepted = accepts(behaviour);
    if (isAccepted && trial.countOnlyIn(behaviour, seen) > 0) {
      samples[path] = std::move(bytes);
      seen.addBlocksOf(behaviour);
    }
    return trial.isSpent() || samples.size() == mostSamples ? Reception::LastTry
           : isAccepted ? Reception::Accepted
                        : Reception::Refused;
  }

  std::map<Path, std::string> samples;

private:
  using Outcome = std::tuple<sandbox::Ending, bool, bool, int>;

  Behaviour run(const std::string &bytes) {
    return trial.run({session.plan.layout, session.captured}, {bytes});
  }

  /// Right after its execution.
  Outcome outcomeOf(const Behaviour &one) const {
    return {one.ending, one.result.value_or(0) < 0, one.result.value_or(0) == 0,
            one.ending == sandbox::Ending::Exited ? session.execution.status
                                                  : 0};
  }

  /// A file in another format may well share little code with the captured one,
  /// so that only
  /// counts where the result says nothing.
  bool accepts(const Behaviour &one) const {
    const std::size_t all = trial.countOnlyIn(distinctive, garbage);
    const std::size_t shared = all - trial.countOnlyIn(distinctive, one);
    return shared > 0 &&
           (success == failure ? 2 * shared >= all : outcomeOf(one) == success);
  }

  Session &session;
  Trial trial;
  Behaviour garbage;
  /// The blocks that the captured data reaches and garbage does not, and those
  /// that any sample has.
  Behaviour distinctive;
  Behaviour seen;
  Outcome success;
  Outcome failure;
};

} // namespace

void offerFiles(
    const Session &session, const FileGroups &files,
    const std::function<Reception(const Path &, std::string)> &offer) {
  constexpr std::size_t firstFew = 3;
  const SecretFinder secrets(session.image, session.snapshot);
  std::vector<bool> hasSample(files.size());
  for (std::size_t round = 0, offered = 1; offered > 0; ++round) {
    offered = 0;
    for (std::size_t i = 0; i < files.size(); ++i) {
      if (round >= files[i].size() || (round >= firstFew && !hasSample[i]))
        continue;
      ++offered;
      auto bytes = readFile(files[i][round], megabyte);
      if (!bytes || !secrets.find(*bytes).empty())
        continue;
      const Reception reception = offer(files[i][round], std::move(*bytes));
      if (reception == Reception::LastTry)
        return;
      hasSample[i] = hasSample[i] || reception == Reception::Accepted;
    }
  }
}

TrySamplesTask::Answer trySamples(Session &session,
                                  const TrySamplesTask &task) {
  SampleTrial trial(session);
  offerFiles(session, task.files, std::bind_front(&SampleTrial::offer, &trial));
  return {std::move(trial.samples)};
}

} // namespace invivo::worker
