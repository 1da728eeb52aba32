// Descriptors that only tell of events: epoll, eventfd, timerfd, signalfd and
// inotify.
#pragma once

#include "capture/image/activity.h"
#include "sandbox/kernel/files/special.h"

namespace invivo::sandbox {

/// Without its interests, which need all descriptors to be there.
Special &restoreNotifier(const SavedNotifier &saved);
void restoreInterests(const SavedNotifier &saved);

Special &makeEpoll();

/// Linux gives these no type.
inline Node &makeAnonymousNode() { return makeNode(0600); }

} // namespace invivo::sandbox
