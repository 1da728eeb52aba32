// Getting the worker's own memory out of the guest's way.
#pragma once

#include "sandbox/sandbox.h"

namespace invivo::sandbox {

/// Calls `body` on a new stack, with nothing of use left on the first one.
[[noreturn]] void runOnOwnStack(char **arguments, void (*body)());

/// Within that: the file that was executed, and its arguments.
Path ownProgram();
std::vector<std::string> ownCommandLine();

/// Where the guest's addresses are taken, starts this program again with
/// another layout, and only returns if that keeps failing.
Result<> claimAddresses(Sandbox &sandbox);

} // namespace invivo::sandbox
