// Finds short inputs that do what a long one does, and run many times as often.
#pragma once

#include "tools/session/session.h"

namespace invivo::worker {

ShortenTask::Answer shorten(Session &session, const ShortenTask &task);

} // namespace invivo::worker
