// The process's IDs, which a server changes as it starts.
#include "sandbox/kernel/process/process.h"

#include <linux/capability.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

constexpr std::uint32_t unchanged = ~0U;

struct Ids {
  std::uint32_t &real;
  std::uint32_t &effective;
  std::uint32_t &saved;
};

Ids userIds() {
  return {process->otherUserIds[0], process->userId, process->otherUserIds[1]};
}
Ids groupIds() {
  return {process->otherGroupIds[0], process->groupId,
          process->otherGroupIds[1]};
}

bool isRoot() { return process->userId == 0; }

template <Ids Which()> long setThree(const Call &call) {
  const Ids ids = Which();
  const std::array places = {&ids.real, &ids.effective, &ids.saved};
  for (std::size_t i = 0; i < places.size(); ++i)
    if (const auto wanted = static_cast<std::uint32_t>(call[i]);
        wanted != unchanged && wanted != ids.real && wanted != ids.effective &&
        wanted != ids.saved && !isRoot())
      return -EPERM;
  for (std::size_t i = 0; i < places.size(); ++i)
    if (static_cast<std::uint32_t>(call[i]) != unchanged)
      *places[i] = call[i];
  return 0;
}

template <Ids Which()> long setOne(const Call &call) {
  const long others = isRoot() ? call[0] : unchanged;
  return setThree<Which>({{others, call[0], others}});
}

template <Ids Which()> long setTwo(const Call &call) {
  const bool setsReal = static_cast<std::uint32_t>(call[0]) != unchanged;
  return setThree<Which>({{call[0], call[1], setsReal ? call[1] : unchanged}});
}

template <Ids Which()> long getThree(const Call &call) {
  const Ids ids = Which();
  return store(call[0], ids.real) + store(call[1], ids.effective) +
         store(call[2], ids.saved);
}

template <auto Field> long get(const Call & /*call*/) {
  return process->*Field;
}

/// No other process is known.
template <auto Field> long getIfOwn(const Call &call) {
  return call.integer(0) == 0 || call.integer(0) == process->id ||
                 call.integer(0) == process->parentId
             ? process->*Field
             : -ESRCH;
}

long startSession(const Call & /*call*/) {
  if (process->processGroup == process->id)
    return -EPERM;
  return process->session = process->processGroup = process->id;
}

long joinGroup(const Call &call) {
  if (call.integer(0) != 0 && call.integer(0) != process->id)
    return refuse(EPERM);
  process->processGroup = call.integer(1) == 0 ? process->id : call.integer(1);
  return 0;
}

/// Root has them all, and others have none.
long getCapabilities(const Call &call) {
  const auto version = fetch<std::uint32_t>(call[0]);
  const std::uint32_t held = isRoot() ? ~0U : 0;
  const __user_cap_data_struct set{held, held, 0};
  if (version == _LINUX_CAPABILITY_VERSION_1)
    return store(call[1], set);
  if (version == _LINUX_CAPABILITY_VERSION_2 ||
      version == _LINUX_CAPABILITY_VERSION_3)
    return store(call[1], std::array{set, set});
  store<std::uint32_t>(call[0], _LINUX_CAPABILITY_VERSION_3);
  return call[1] == 0 ? 0 : -EINVAL;
}

constexpr auto services = std::to_array<Service>({
    {SYS_getpid, get<&Process::id>},
    {SYS_getppid, get<&Process::parentId>},
    {SYS_getpgrp, get<&Process::processGroup>},
    {SYS_getpgid, getIfOwn<&Process::processGroup>},
    {SYS_getsid, getIfOwn<&Process::session>},
    {SYS_setsid, startSession},
    {SYS_setpgid, joinGroup},
    {SYS_getuid, [](const Call &) -> long { return userIds().real; }},
    {SYS_geteuid, get<&Process::userId>},
    {SYS_getgid, [](const Call &) -> long { return groupIds().real; }},
    {SYS_getegid, get<&Process::groupId>},
    {SYS_getresuid, getThree<userIds>},
    {SYS_getresgid, getThree<groupIds>},
    {SYS_setuid, setOne<userIds>},
    {SYS_setgid, setOne<groupIds>},
    {SYS_setreuid, setTwo<userIds>},
    {SYS_setregid, setTwo<groupIds>},
    {SYS_setresuid, setThree<userIds>},
    {SYS_setresgid, setThree<groupIds>},
    {SYS_getgroups, succeed},
    {SYS_setgroups, [](const Call &) -> long { return isRoot() ? 0 : -EPERM; }},
    {SYS_capget, getCapabilities},
    {SYS_capset, succeed},
});

} // namespace

std::span<const Service> identityServices() { return services; }

} // namespace invivo::sandbox
