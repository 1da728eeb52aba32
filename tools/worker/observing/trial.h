// Runs a snapshot with one thing changed, and tells what the code did
// otherwise.
#pragma once

#include "sandbox/loading/boot.h"
#include "tools/session/session.h"

namespace invivo::worker {

struct Behaviour {
  sandbox::Ending ending = sandbox::Ending::Returned;
  std::optional<Wide> result;
  std::uint64_t steps = 0;
  /// A byte for each block of code, which is set if it ran.
  std::string flags;
  sandbox::Writings writings;

  bool hasFaulted() const { return ending == sandbox::Ending::Faulted; }
  void addBlocksOf(const Behaviour &other) {
    std::ranges::transform(flags, other.flags, flags.begin(),
                           std::bit_or<char>());
  }
  bool operator==(const Behaviour &) const = default;
};

class Trial {
public:
  /// It needs quick code.
  explicit Trial(Session &session);

  /// Also bounds the later runs, by how long this one takes.
  const Behaviour &runUnchanged(const Until &until);
  Behaviour run(const CapturedFields &fields, const Texts &bytes);
  Behaviour run(const Field &field, const std::string &captured,
                const std::string &bytes) {
    return run({{field}, {captured}}, {bytes});
  }

  /// The library's blocks that only the first has run.
  std::size_t countOnlyIn(const Behaviour &one, const Behaviour &other) const;
  bool isAlikeInLibrary(const Behaviour &one) const {
    return one.ending == unchanged.ending && countOnlyIn(one, unchanged) == 0 &&
           countOnlyIn(unchanged, one) == 0;
  }
  /// As ObserveTask::Answer::varied.
  void addVariedLines(const Behaviour &one, Lines &lines) const;
  /// The trials have had their time.
  bool isSpent() const;

  Session &session;
  Behaviour unchanged;

private:
  Behaviour describe();

  std::vector<bool> isLibrarys;
  const std::uint64_t wholeTime = session.timeoutMicroseconds;
  std::uint64_t spentSteps = 0;
  std::uint64_t spentMicroseconds = 0;
};

/// Other content of the same length, from the mildest change to the roughest.
Texts scrambled(const std::string &bytes);

} // namespace invivo::worker
