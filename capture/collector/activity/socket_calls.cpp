#include "capture/collector/activity/socket_calls.h"

#include "capture/collector/process/tracee.h"
#include "capture/runtime/protocol.h"

#include <sched.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#include <csignal>

namespace invivo {
namespace {

SocketId socketAt(const TracedCall &call, std::uint64_t descriptor) {
  struct stat status{};
  return stat(fmt::format("/proc/{}/fd/{}", call.thread,
                          static_cast<int>(descriptor))
                  .c_str(),
              &status) == 0 &&
                 S_ISSOCK(status.st_mode)
             ? status.st_ino
             : 0;
}

std::string readAddress(const TracedCall &call, Address start, socklen_t size) {
  return start == 0 ? ""
                    : readMemory(call.thread, start,
                                 std::min<std::size_t>(
                                     size, sizeof(sockaddr_storage)));
}

/// One that the kernel has filled in: the argument after it points to its size.
std::string returnedAddress(const TracedCall &call, std::size_t position) {
  const Address start = call.arguments.at(position);
  return start == 0
             ? ""
             : readAddress(call, start,
                           readValue<socklen_t>(
                               call.thread, call.arguments.at(position + 1)));
}

/// One message of a call, in the thread's memory.
struct Transfer {
  Address start = 0;
  /// Of bytes, or with `isVector` of iovec.
  std::size_t count = 0;
  bool isVector = false;
  std::size_t size = 0;
  std::string address;

  std::string read(int thread, std::size_t most) const {
    most = std::min(size, most);
    return isVector ? readParts(thread, start, count, most)
                    : readMemory(thread, start, std::min(count, most));
  }

  std::size_t room(int thread) const {
    std::size_t total = isVector ? 0 : count;
    for (std::size_t i = 0; isVector && i < count; ++i)
      total += readValue<iovec>(thread, start + i * sizeof(iovec)).iov_len;
    return total;
  }
};

Transfer transferOf(const TracedCall &call, const msghdr &header,
                    std::size_t size) {
  return {addressOf(header.msg_iov), header.msg_iovlen, true, size,
          readAddress(call, addressOf(header.msg_name), header.msg_namelen)};
}

std::vector<Transfer> transfersOf(const TracedCall &call, std::size_t result) {
  const auto &given = call.arguments;
  switch (call.number) {
  case SYS_read:
  case SYS_write:
    return {{given[1], given[2], false, result}};
  case SYS_readv:
  case SYS_writev:
    return {{given[1], given[2], true, result}};
  case SYS_sendto:
    return {{given[1], given[2], false, result,
             readAddress(call, given[4], given[5])}};
  case SYS_recvfrom:
    return {{given[1], given[2], false, result, returnedAddress(call, 4)}};
  case SYS_sendmsg:
  case SYS_recvmsg:
    return {transferOf(call, readValue<msghdr>(call.thread, given[1]), result)};
  case SYS_sendfile:
    return {{}};
  default:
    std::vector<Transfer> all;
    for (std::size_t i = 0; i < result; ++i) {
      const auto one =
          readValue<mmsghdr>(call.thread, given[1] + i * sizeof(mmsghdr));
      all.push_back(transferOf(call, one.msg_hdr, one.msg_len));
    }
    return all;
  }
}

bool isSend(long number) {
  constexpr std::array calls = {SYS_write,   SYS_writev,   SYS_sendto,
                                SYS_sendmsg, SYS_sendmmsg, SYS_sendfile};
  return std::ranges::count(calls, number) > 0;
}

/// Not one that only looks, or that reads errors.
bool isReceive(const TracedCall &call) {
  constexpr int others = MSG_PEEK | MSG_ERRQUEUE | MSG_OOB;
  return call.number == SYS_read || call.number == SYS_readv ||
         (call.number == SYS_recvmsg && !(call.arguments[2] & others)) ||
         ((call.number == SYS_recvfrom || call.number == SYS_recvmmsg) &&
          !(call.arguments[3] & others));
}

void noteTransfers(const TracedCall &call, long result, SocketId id,
                   Traffic &traffic) {
  if (result == -ECONNRESET)
    traffic.noteReset(call.process, id);
  if (result < 0 || !traffic.knows(id))
    return;
  for (const Transfer &one : transfersOf(call, result))
    if (isSend(call.number))
      traffic.noteSend(call.process, id, one.address,
                       one.read(call.thread, traffic.wantedOfSend(id)));
    else if (const std::size_t room = one.room(call.thread); room > 0)
      traffic.noteReceive(call.process, id, one.address,
                          one.read(call.thread, room), one.size == room);
}

/// For a call that has succeeded.
void noteChange(const TracedCall &call, long result, Traffic &traffic) {
  const auto &given = call.arguments;
  const auto own = [&] { return socketAt(call, given[0]); };
  switch (call.number) {
  case SYS_socket:
    return traffic.noteSocket(call.process, socketAt(call, result),
                              static_cast<int>(given[0]),
                              static_cast<int>(given[1]));
  case SYS_socketpair: {
    const auto ends = readValue<std::array<int, 2>>(call.thread, given[3]);
    // The C library's function has no frame.
    return traffic.notePair(call.process,
                            {socketAt(call, ends[0]), socketAt(call, ends[1])},
                            static_cast<int>(given[1]),
                            readValue<Address>(call.thread, call.stackPointer));
  }
  case SYS_bind:
    return traffic.noteBind(call.process, own(), addressGivenTo(call));
  case SYS_getsockname:
    return traffic.noteName(own(), returnedAddress(call, 1));
  case SYS_listen:
    return traffic.noteListen(own());
  case SYS_connect:
    return traffic.noteConnected(call.process, own());
  case SYS_accept:
  case SYS_accept4:
    return traffic.noteAccept(call.process, own(), socketAt(call, result),
                              returnedAddress(call, 1));
  case SYS_clone:
  case SYS_clone3:
  case SYS_fork: {
    const std::uint64_t flags =
        call.number == SYS_fork ? SIGCHLD
        : call.number == SYS_clone3
            ? readValue<std::uint64_t>(call.thread, given[0])
            : given[0];
    if (flags & CLONE_THREAD)
      ++traffic.processes[call.process].startedThreads;
    else if ((flags & (CLONE_VM | CSIGNAL)) == SIGCHLD)
      traffic.noteFork(call.process, static_cast<int>(result));
    return;
  }
  default:
    return;
  }
}

} // namespace

std::string addressGivenTo(const TracedCall &call) {
  return call.number == SYS_bind || call.number == SYS_connect
             ? readAddress(call, call.arguments[1], call.arguments[2])
             : "";
}

void noteEntry(const TracedCall &call, ActivityRecorder &recorder) {
  const auto &given = call.arguments;
  const bool connects = call.number == SYS_connect;
  if (connects && given.back() == protocol::ownCallMark)
    return recorder.withTraffic(
        [&](Traffic &traffic) { traffic.forget(socketAt(call, given[0])); });
  if (connects || call.number == SYS_bind || call.number == SYS_socketpair)
    recorder.knowsSockets = true;
  const std::string address =
      call.number == SYS_sendto ? readAddress(call, given[4], given[5])
      // The first of several has its header in the same place.
      : call.number == SYS_sendmsg || call.number == SYS_sendmmsg
          ? transferOf(call, readValue<msghdr>(call.thread, given[1]), 0)
                .address
      : connects ? addressGivenTo(call)
                 : "";
  if (address.empty())
    return;
  recorder.knowsSockets = true;
  recorder.withTraffic([&](Traffic &traffic) {
    traffic.noteDestination(call.process, socketAt(call, given[0]), address,
                            connects);
  });
}

void noteExit(const TracedCall &call, long result, ActivityRecorder &recorder) {
  if (call.number == SYS_bind && result == -EADDRINUSE)
    recorder.noteBusyAddress(addressGivenTo(call));
  if (isSend(call.number) || isReceive(call)) {
    if (const SocketId id =
            recorder.knowsSockets ? socketAt(call, call.arguments[0]) : 0)
      recorder.withTraffic(
          [&](Traffic &traffic) { noteTransfers(call, result, id, traffic); });
  } else if (result >= 0) {
    recorder.withTraffic(
        [&](Traffic &traffic) { noteChange(call, result, traffic); });
  }
}

} // namespace invivo
