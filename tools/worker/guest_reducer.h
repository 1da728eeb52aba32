// A reducer that is a function of the guest's. It runs as an execution of its
// own, so whatever it does is undone.
#pragma once

#include "tools/worker/session.h"

namespace invivo::worker {

/// `beforeRun` is called each time that the result is not remembered. One that
/// does not return ends the task.
sandbox::Reducer reducerInGuest(Session &session, const std::string &domain,
                                Address function,
                                std::function<void()> beforeRun);

} // namespace invivo::worker
