#include "capture/collector/client_run.h"

#include "capture/collector/activity/served_sockets.h"
#include "capture/image/socket_address.h"

#include <poll.h>

#include <csignal>

namespace invivo {
namespace {

using namespace std::chrono_literals;

/// The capture slows a start down, so the first limit counts only idle time.
constexpr auto longestIdleStart = 30s;
constexpr auto longestStart = 600s;

tl::unexpected<Error> addressInUse(const std::string &address) {
  if (portOf(address) != 0)
    return fail("the host cannot listen on port {}, which is in use; end the "
                "program that has it, or give the host and --client another",
                portOf(address));
  return fail("the host cannot listen on '{}', which is in use; end the "
              "program that has it, or remove it if none does",
              nameOf(address).substr(hasPath(address) ? 0 : 1));
}

} // namespace

void ClientRun::enter(Stage next) {
  stage = next;
  stageStart = Clock::now();
  idleLooks = looks = 0;
}

bool ClientRun::hasSettled(const std::vector<int> &processes) {
  idleLooks = isAnyBusy(processes) ? 0 : idleLooks + 1;
  return idleLooks >= 3 || ++looks >= 100;
}

Result<> ClientRun::awaitListening(const std::vector<int> &processes,
                                   std::optional<int> hostStatus) {
  const std::string &name = options.command.front();
  std::set<SocketId> now = findServedSockets(processes);
  // A server opens its ports one by one.
  if (now != std::exchange(served, now))
    idleLooks = looks = 0;
  if (!served.empty() && hasSettled(processes)) {
    client.emplace(
        INVIVO_TRY(HostTree::start({{"/bin/sh", "-c", options.client},
                                    options.environment,
                                    options.descriptors,
                                    options.workingFolder})));
    enter(Stage::Talking);
  }
  const bool hasEnded = hostStatus && processes.empty();
  if (!served.empty() || !(hasEnded || hasLasted(2s)))
    return {};
  if (const std::string address = activity.busyAddress(); !address.empty())
    return addressInUse(address);
  if (hasEnded)
    return fail("{} before it listened on any socket; check that it starts "
                "without invivo, or leave out --client if it is no server",
                describeEnd(name, *hostStatus));
  if (idleTime > longestIdleStart || hasLasted(longestStart))
    return fail(
        "'{}' has not listened on any socket after {} s; check its "
        "options, or leave out --client if it is no server",
        name,
        (hasLasted(longestStart) ? longestStart : longestIdleStart).count());
  return {};
}

Result<> ClientRun::checkClient() {
  constexpr const char *remedy = "check that it works against this server, "
                                 "with the same address and port";
  // The command itself may well hold a password.
  if (clientStatus != 0)
    failure = "the command of --client " + describeStatus(clientStatus);
  if (activity.hasServed())
    return {};
  if (clientStatus != 0)
    return fail("{}, and the host has had no message; {}", failure, remedy);
  warning = fmt::format(
      "the host was not seen to get a message from --client; {}", remedy);
  return {};
}

Result<bool> ClientRun::advance(std::optional<int> hostStatus) {
  if (Clock::now() - lastLook < 15ms)
    return false;
  const Clock::time_point before = std::exchange(lastLook, Clock::now());
  const std::vector<int> processes = host.processes();
  if (stage == Stage::Starting) {
    if (!std::exchange(hasWorked, false) && !isAnyBusy(processes))
      idleTime += lastLook - before;
    INVIVO_TRY(awaitListening(processes, hostStatus));
  } else if (stage == Stage::Talking) {
    if (pollfd end{client->exitDescriptor(), POLLIN}; poll(&end, 1, 0) > 0) {
      clientStatus = client->wait();
      enter(Stage::Settling);
    }
  } else if (stage == Stage::Settling && hasSettled(processes)) {
    INVIVO_TRY(checkClient());
    hasEndedByItself = hostStatus.has_value();
    endings.noteStop();
    for (const int process : processes)
      kill(process, SIGTERM);
    enter(Stage::Stopping);
  } else if (stage == Stage::Stopping && hasLasted(HostTree::gracePeriod)) {
    for (const int process : processes)
      kill(process, SIGKILL);
  }
  if (stage != Stage::Stopping || !hostStatus || !processes.empty())
    return false;
  statusOfHost =
      hasEndedByItself || !isEndAfterStop(*hostStatus) ? *hostStatus : 0;
  return true;
}

} // namespace invivo
