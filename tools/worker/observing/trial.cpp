#include "tools/worker/observing/trial.h"

namespace invivo::worker {

Trial::Trial(Session &session) : session(session) {
  session.keepsOutput = true;
  for (const CompiledFile &file : session.files)
    for (const CompiledFile::FunctionLines &function : file.lines)
      isLibrarys.insert(
          isLibrarys.end(), function.blocks.size(),
          session.library.contains(function.file, function.linkageName));
}

Behaviour Trial::describe() {
  const sandbox::Continuation &continuation = session.continuation;
  Behaviour behaviour{session.execution.ending, session.lastResult(),
                      continuation.stepsOfCall() +
                          continuation.stepsAfterCall(),
                      "", sandbox::collectWritings()};
  for (std::size_t i = 0; i < session.files.size(); ++i) {
    const char *flags = pointerAt<char>(session.linked.code.counters[i].begin);
    for (const CompiledFile::FunctionLines &function : session.files[i].lines) {
      behaviour.flags.append(flags, function.blocks.size());
      flags += function.blocks.size();
    }
  }
  session.clearCounters();
  spentSteps += behaviour.steps;
  spentMicroseconds += session.execution.microseconds;
  return behaviour;
}

const Behaviour &Trial::runUnchanged(const Until &until) {
  // Anything longer is too slow to be fuzzed.
  constexpr std::uint64_t mostSteps = 30'000'000;
  constexpr std::uint64_t factor = 8;
  constexpr std::uint64_t spareSteps = 100'000;
  constexpr std::uint64_t spareMicroseconds = 100'000;
  session.sandbox.setUntil(until);
  sandbox::Sandbox::boundCall(mostSteps);
  session.timeoutMicroseconds = wholeTime;
  session.clearCounters();
  session.runUnchanged();
  unchanged = describe();
  sandbox::Sandbox::boundCall(factor * unchanged.steps + spareSteps);
  session.timeoutMicroseconds =
      factor * session.execution.microseconds + spareMicroseconds;
  return unchanged;
}

Behaviour Trial::run(const CapturedFields &fields, const Texts &bytes) {
  session.runAs(fields, encodeInput(bytes));
  return describe();
}

std::size_t Trial::countOnlyIn(const Behaviour &one,
                               const Behaviour &other) const {
  std::size_t count = 0;
  for (std::size_t i = 0; i < isLibrarys.size(); ++i)
    count += one.flags[i] != 0 && other.flags[i] == 0 && isLibrarys[i] ? 1 : 0;
  return count;
}

void Trial::addVariedLines(const Behaviour &one, Lines &lines) const {
  std::size_t at = 0;
  for (const CompiledFile &file : session.files)
    for (const CompiledFile::FunctionLines &function : file.lines) {
      const bool runsInBoth =
          isLibrarys[at] && one.flags[at] != 0 && unchanged.flags[at] != 0;
      for (const CompiledFile::Block &block : function.blocks) {
        if (runsInBoth && one.flags[at] != unchanged.flags[at])
          lines[function.file].insert(block.lines.begin(), block.lines.end());
        ++at;
      }
    }
}

bool Trial::isSpent() const {
  constexpr std::uint64_t mostSteps = 40'000'000;
  // Only code without bitcode takes that long in so few steps.
  constexpr std::uint64_t mostMicroseconds = 3'000'000;
  return spentSteps > mostSteps || spentMicroseconds > mostMicroseconds;
}

Texts scrambled(const std::string &bytes) {
  Texts changes(3, bytes);
  constexpr std::size_t stride = 7;
  for (std::size_t i = 0; i < bytes.size(); ++i) {
    if (i >= bytes.size() / 2)
      changes[0][i] =
          static_cast<char>(bytes[i] ^ (i % stride == 0 ? 0x15 : 0));
    changes[1][i] = bytes[(i + bytes.size() / 3 + 1) % bytes.size()];
    changes[2][i] = '\x7f';
  }
  return changes;
}

} // namespace invivo::worker
