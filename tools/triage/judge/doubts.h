// The reasons for which a crash may not be the library's fault.
//
// Each is about the last execution. A quick one only looks at that. An
// experiment makes further executions, so it is kept for crashes that are new.
// One that returns a string returns the doubt, or an empty string for none.
#pragma once

#include "tools/triage/identity/hangs.h"

namespace invivo::worker {

// exceptions.cpp

bool hasUncaughtException(const sandbox::Execution &execution);
/// From the throw outwards, or empty if there was no uncaught exception.
Stack throwingPart(const sandbox::Execution &execution, Stack stack);
/// A library may refuse an input by throwing, and an example program need not
/// catch. But it should not let out the standard library's exception, nor any
/// where no caller could catch it, nor another type than its caller expects.
bool isExceptionAFault(const Session &session, Stack stack);

// refusals.cpp

RefusedCall describeRefusal(const sandbox::Refusal &refusal);
/// The first refused system call that the fault may depend on. It depends on
/// none if it stays the same when those calls are made to succeed. Afterwards
/// the last execution is as it was.
std::optional<sandbox::Refusal> findNeededRefusal(Session &session);

// hosts_faults.cpp

/// Quick: the host misuses the library.
std::string doubtFromHost(Session &session, const Finding &finding,
                          Stack stack);
/// An experiment: the host uses a block that it has released itself.
std::string doubtFromRelease(Session &session,
                             std::optional<std::string_view> input,
                             const Finding &finding);
/// Whether the fault came after the return, in the host's own use of a fuzzed
/// buffer or in a call to which the host passed a pointer into one.
bool isOnFuzzedBufferFromHost(Session &session);

// guesses.cpp and probes.cpp. These set the finding's doubt, and any repair.

/// Quick: the fault comes of something that inference assumed.
void doubtFromPlan(const Session &session, Finding &finding);
/// Experiments on the guessed arguments, and on the guessed options.
void doubtFromProbes(Session &session, const std::string &input,
                     Finding &finding);
void doubtFromOptions(Session &session, const std::string &input,
                      Finding &finding);
/// Finds the first guess that trivial changes refute.
ProbeTask::Answer probe(Session &session);

// original_buffer.cpp

/// An experiment: a fuzzed buffer is a new block, where a real run has the
/// host's own. Sets the doubt if the fault comes of that. Returns what the
/// report should say of the host's buffer, if anything.
std::string tryOriginalBuffers(Session &session, const std::string &input,
                               Finding &finding);

// sequence_*.cpp. No contract is known for synthesized calls, so their crash is
// only a finding if any reasonable contract would allow them. Reduce the
// sequence first, or calls that have no part in the fault count too.

/// Quick.
std::string doubtFromCalls(const Session &session, const Finding &finding);
/// That, and experiments.
std::string doubtFromSequence(Session &session, const Finding &finding);
/// Whether the sequence has the model's fault.
bool recursIn(Session &session, const synthesis::Sequence &sequence,
              const Finding &model);

} // namespace invivo::worker
