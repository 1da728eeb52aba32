// epoll. Each wait looks at all interests, so nothing has to tell it of events.
#include "sandbox/kernel/files/notifiers.h"
#include "sandbox/kernel/process/guest_signals.h"

#include <sys/epoll.h>

namespace invivo::sandbox {
namespace {

constexpr std::uint32_t howBits =
    EPOLLET | EPOLLONESHOT | EPOLLWAKEUP | EPOLLEXCLUSIVE;

struct Interest {
  int descriptor = 0;
  const OpenFile *file = nullptr;
  epoll_event wanted{};
  /// The file's edges when it was last reported, if it has been.
  bool wasReported = false;
  std::uint32_t edges = 0;
  Interest *next = nullptr;

  std::uint32_t edgesNow() const {
    const Node &node = *file->node;
    // An end or an error counts as an arrival.
    return node.arrivals + (wanted.events & EPOLLOUT ? node.departures : 0);
  }

  std::uint32_t events() const {
    // It lasts as long as any descriptor of the file does.
    if (file->references == 0)
      return 0;
    noteUse(file->node);
    const std::uint32_t ready = readiness(*file) & wanted.events & ~howBits;
    return (wanted.events & EPOLLET) && wasReported && edges == edgesNow()
               ? 0
               : ready;
  }
};

class Epoll final : public Special {
public:
  static constexpr Kind ownKind = Kind::Epoll;

  explicit Epoll(Node &node) : Special(ownKind, node) {}

  int events() override {
    int ready = 0;
    node.arrivals = 0;
    for (const Interest *one = first; one; one = one->next) {
      ready |= one->events() != 0 ? EPOLLIN | EPOLLRDNORM : 0;
      node.arrivals += one->edgesNow();
    }
    return ready;
  }

  /// The link to its interest, or else the last link. Drops those of closed
  /// files on its way.
  Interest *&find(int descriptor, const OpenFile *file) {
    Interest **link = &first;
    while (*link &&
           ((*link)->descriptor != descriptor || (*link)->file != file))
      if ((*link)->file->references == 0)
        *link = (*link)->next;
      else
        link = &(*link)->next;
    return *link;
  }

  bool leadsTo(const Epoll &other) const {
    for (const Interest *one = first; one; one = one->next)
      if (const auto *inner = specialOf<Epoll>(one->file);
          inner && (inner == &other || inner->leadsTo(other)))
        return true;
    return false;
  }

  /// Those that it reports go to the end, so that none is starved.
  long report(long to, int most) {
    int count = 0;
    Interest *reported = nullptr;
    Interest **end = &reported;
    for (Interest **link = &first; *link && count < most;) {
      Interest &one = **link;
      const std::uint32_t ready = one.events();
      if (ready == 0) {
        link = &one.next;
        continue;
      }
      store(to + count++ * static_cast<long>(sizeof(epoll_event)),
            epoll_event{ready, one.wanted.data});
      one.wasReported = true;
      one.edges = one.edgesNow();
      if (one.wanted.events & EPOLLONESHOT)
        one.wanted.events &= howBits;
      *link = std::exchange(one.next, nullptr);
      *std::exchange(end, &one.next) = &one;
    }
    if (reported)
      find(-1, nullptr) = reported;
    return count;
  }

  Interest *first = nullptr;
};

bool canBePolled(const Node &node) {
  return node.special || node.is(S_IFIFO) || node.is(S_IFSOCK) ||
         node.status.isTerminal();
}

long control(const Call &call) {
  const int operation = call.integer(1);
  epoll_event wanted =
      operation == EPOLL_CTL_DEL ? epoll_event{} : fetch<epoll_event>(call[3]);
  wanted.events |= EPOLLERR | EPOLLHUP;
  const OpenFile *own = usableFileOf(call.integer(0));
  const OpenFile *file = usableFileOf(call.integer(2));
  if (!own || !file)
    return -EBADF;
  if (!canBePolled(*file->node))
    return -EPERM;
  auto *epoll = specialOf<Epoll>(own);
  if (!epoll || own == file)
    return -EINVAL;
  Interest *&link = epoll->find(call.integer(2), file);
  if (operation == EPOLL_CTL_ADD) {
    if (const auto *inner = specialOf<Epoll>(file);
        inner && inner->leadsTo(*epoll))
      return -ELOOP;
    if (link)
      return -EEXIST;
    link = &make(Interest{call.integer(2), file, wanted});
  } else if (operation != EPOLL_CTL_MOD && operation != EPOLL_CTL_DEL) {
    return -EINVAL;
  } else if (!link) {
    return -ENOENT;
  } else if (operation == EPOLL_CTL_MOD) {
    link->wanted = wanted;
    link->wasReported = false;
  } else {
    link = link->next;
  }
  wakeWaiters(Wait::descriptors);
  return 0;
}

long waitUntil(const Call &call, std::uint64_t deadline) {
  auto *epoll = specialOf<Epoll>(usableFileOf(call.integer(0)));
  if (!usableFileOf(call.integer(0)))
    return -EBADF;
  if (!epoll || call.integer(2) <= 0)
    return -EINVAL;
  const long count = epoll->report(call[1], call.integer(2));
  return count > 0 ? count : waitForEvents(deadline);
}

long create(int flags) {
  return flags & ~EPOLL_CLOEXEC ? -EINVAL : openSpecial(makeEpoll(), flags);
}

constexpr auto services = std::to_array<Service>({
    {SYS_epoll_create,
     [](const Call &call) {
       return call.integer(0) > 0 ? create(0) : -EINVAL;
     }},
    {SYS_epoll_create1,
     [](const Call &call) { return create(call.integer(0)); }},
    {SYS_epoll_ctl, control},
    {SYS_epoll_wait,
     [](const Call &call) {
       return waitUntil(call, deadlineInMilliseconds(call.integer(3)));
     }},
    {SYS_epoll_pwait,
     [](const Call &call) {
       useMaskForCall(call.pointer<std::uint64_t>(4));
       return waitUntil(call, deadlineInMilliseconds(call.integer(3)));
     }},
    {SYS_epoll_pwait2,
     [](const Call &call) {
       useMaskForCall(call.pointer<std::uint64_t>(4));
       return waitUntil(call, deadlineAfter(call.pointer<timespec>(3)));
     }},
});

} // namespace

Special &makeEpoll() { return makeSpecial<Epoll>(makeAnonymousNode()); }

void restoreInterests(const SavedNotifier &saved) {
  auto *epoll = specialOf<Epoll>(fileOf(saved.descriptor));
  for (const auto &[descriptor, events, data] : saved.interests)
    if (const OpenFile *file = fileOf(descriptor);
        epoll && file && file->node != &epoll->node)
      if (Interest *&link = epoll->find(descriptor, file); !link)
        link = &make(Interest{descriptor, file, {events, {.u64 = data}}});
}

std::span<const Service> epollServices() { return services; }

} // namespace invivo::sandbox
