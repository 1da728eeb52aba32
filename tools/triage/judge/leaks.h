// Whether an input makes the library lose a block.
//
// A block is the library's loss if nothing points to it once some call of the
// library has returned, thrown or jumped out: the one that allocated it, or the
// one that freed what held it, if none gave it to the host before. Otherwise
// the host had it, and may be the one that dropped it.
#pragma once

#include "sandbox/diagnosis/leaks.h"
#include "tools/session/session.h"

namespace invivo::worker {

class LeakFinder {
public:
  /// Runs the unchanged call. Nothing is looked for at an end where that leaks.
  explicit LeakFinder(Session &session);

  /// With a finding, the last execution has stopped at the block's allocation.
  std::optional<Finding> find(std::string_view input);

  /// After `find` has given a finding: an ID for the way out of a function by
  /// which the block is lost. Empty if it is lost along with another block.
  std::string identifyExit(std::string_view input);
  bool leaksUnchanged() const { return hasOwnLeak; }

private:
  using Chunk = sandbox::Heap::Chunk;

  std::optional<sandbox::Blocks> lostAtEnd() const;
  std::optional<Finding> findAt(const Until &until, std::string_view input);
  /// The reason why the host may have lost the block. Empty if the library has,
  /// and nothing if that cannot be told.
  std::optional<std::string> findHostsPart(std::string_view input,
                                           const Chunk &block,
                                           const sandbox::Blocks &lost,
                                           bool isAtExit);
  std::optional<Finding> blame(std::string_view input, const Chunk &block,
                               std::string doubt);
  bool isLostInNativeCall(std::string_view input, const Chunk &block,
                          Address slot);
  bool isHandedToHost(std::string_view input, const Chunk &block);
  /// `findSlot` says which return to look at, from the stack of a release.
  bool isLostWithHolder(
      std::string_view input, const Chunk &block,
      const std::function<Address(const sandbox::Trace &)> &findSlot);
  bool isForCallbackToFree(const Chunk &block);
  /// Of the last execution, which has escaped from the point.
  bool isEscapeHosts() const;
  bool isLostNow(const Chunk &block) const;

  Session &session;
  bool hasOwnLeak = false;
  bool looksAtReturn = false;
  /// A host that exits otherwise has given up, and need not clean up.
  std::optional<int> cleanStatus;
};

} // namespace invivo::worker
