// Where a crash becomes a finding: which kind it is, where, and whether it is
// the library's fault.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

/// Of a function of the C library.
bool readsToTerminator(std::string_view function);

/// With none, the captured call runs unchanged.
using MaybeInput = std::optional<std::string_view>;

/// For the last execution, with the verdict of the rules' looks, unless the
/// caller has one. Nothing if it did not fault. It is quick, as most crashes
/// are repeats.
std::optional<Finding> lookAtFault(Session &session, const Verdict &known = {});
/// The same, but nothing for an ending that is passed over.
std::optional<Finding> identifyFault(Session &session,
                                     const Verdict &known = {});

/// After an execution of the finding, which is no longer the last afterwards:
/// withdraws each assumption in turn, and sets the verdict. Returns what the
/// report should remark. Reduce a sequence first, or calls that have no part in
/// the fault count too.
Texts judge(Session &session, MaybeInput input, Finding &finding);

/// For an execution with no finding.
std::string describeEnding(Session &session);

/// Whether the sequence has the model's fault.
bool recursIn(Session &session, const synthesis::Sequence &sequence,
              const Finding &model);
/// Whether the fault came after the return, in the host's own use of a fuzzed
/// buffer or in a call to which the host passed a pointer into one.
bool isOnFuzzedBufferFromHost(Session &session);
/// Finds the first guess that trivial changes refute.
ProbeTask::Answer probe(Session &session);
RefusedCall describeRefusal(const sandbox::Refusal &refusal);

} // namespace invivo::worker
