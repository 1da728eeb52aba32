// Where a fault is, and the ID that it has wherever and whenever it is found.
#pragma once

#include "tools/model/finding.h"
#include "tools/session/stack_reader.h"

namespace invivo::worker {

/// Everything here is a function of these and a stack, so it needs no guest.
class Identity {
public:
  const sandbox::FaultDetails &fault;
  std::span<const CompiledFile> files;
  /// The linkage name that stands in where no frame is the user's.
  const std::string &point;

  /// The innermost frame in the user's code, or null. A recursion can run out
  /// of stack anywhere, so there it is the cycle's first function by name.
  const Frame *chooseSite(Stack stack) const;

  /// For a fault at an allocation, skips the library's own wrappers of malloc,
  /// since every block comes from those.
  Stack withoutAllocators(Stack stack) const {
    return withoutAllocators(stack, true);
  }
  /// Where the library has given up in a helper such as `die`, skips that.
  Stack withoutFailureHelpers(Stack stack) const;

  /// It holds no line number and no folder, so it survives edits and a move.
  std::string idOf(const Finding &finding, Stack stack) const;
  /// Its other IDs: of other kinds of the same fault, and of earlier releases.
  /// `whole` is the stack with its allocators.
  std::vector<Alias> aliasesOf(const Finding &finding, Stack stack,
                               Stack whole) const;

  /// An ID for all that `cause` names at the innermost frame of the library.
  std::string idOfCause(const std::string &cause, Stack stack) const;

private:
  /// How a line is told from the others of its function.
  struct Naming {
    /// One missing bounds check shows at every line that writes through that
    /// index, so those lines share a mark.
    bool overfills = false;
    /// Earlier releases differed in these two.
    bool countsOverloads = true;
    bool isFortified = false;
  };

  Stack withoutAllocators(Stack stack, bool asksDeclarations) const;
  const CompiledFile::LineMark *markOf(const Frame &frame) const;
  Naming namingOf(const Finding &finding) const;
  std::string placeOf(Stack stack, Naming naming) const;
  std::string wholePlaceOf(Stack stack, Naming naming) const;
};

/// An ID that is the same for every line of the innermost library function and
/// its helpers. Empty if there is no such function.
std::string functionWideId(const Finding &finding, Stack stack);

/// The function's name without template arguments, and so the same for every
/// instance.
std::string stableName(const std::string &linkageName);

} // namespace invivo::worker
