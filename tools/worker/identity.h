// Where the last execution's fault is, and what it is called wherever and
// whenever it is found.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// The innermost frame in the user's code, or null. Recursion runs out of stack
/// anywhere in or below its cycle, so there it is the cycle's first function by
/// name.
const Frame *chooseSite(Stack stack);

/// Where the fault is an allocation, the stack from the caller of the library's
/// own malloc or strdup on, since every block comes from there.
Stack withoutAllocators(Stack stack);

/// Where the library has given up in a helper of its own, the stack from that
/// one's caller on.
Stack withoutFailureHelpers(const Session &session, Stack stack);

/// Holds no line number and no folder, so that it survives edits and a move.
std::string findingId(const Session &session, const Finding &finding,
                      Stack stack);
/// The same for every line of the innermost library function and its helpers.
/// Empty if there is no such function.
std::string functionWideId(Session &session, const Finding &finding);
/// As Finding::sharedId; empty if it has always had one of its own.
std::string sharedFindingId(const Session &session, const Finding &finding,
                            Stack stack);
std::string formerFindingId(const Plan &plan, const Finding &finding,
                            const Frame *site);

struct FaultStack {
  std::vector<const Frame *> frames;
  /// For a timeout. In code with line flags, the frames then start at the loop.
  /// Other code only shows a function.
  std::optional<Loop> loop;
};
FaultStack readFaultStack(Session &session);

bool isWithin(const Loop &loop, Stack stack);

} // namespace invivo::worker
