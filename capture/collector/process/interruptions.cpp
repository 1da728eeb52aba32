#include "capture/collector/process/interruptions.h"

#include "capture/collector/process/tracee.h"

#include <fmt/format.h>
#include <sys/ptrace.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/xattr.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <optional>

namespace invivo {
namespace {

bool isStreamSocket(int thread, int descriptor) {
  std::array<char, 32> name{};
  getxattr(fmt::format("/proc/{}/fd/{}", thread, descriptor).c_str(),
           "system.sockprotoname", name.data(), name.size() - 1);
  const std::string_view protocol = name.data();
  return protocol.starts_with("TCP") || protocol == "UNIX-STREAM";
}

/// The call for the next buffer, of a call that has returned a count. Nothing
/// if that is no transfer which Linux would have completed.
std::optional<user_regs_struct> nextPart(int thread, user_regs_struct call) {
  const auto number = static_cast<long>(call.orig_rax);
  const bool hasHeader = number == SYS_sendmsg || number == SYS_recvmsg;
  const bool receives = number == SYS_recvfrom || number == SYS_recvmsg;
  const bool writes = number == SYS_write || number == SYS_writev;
  if (static_cast<long>(call.rax) <= 0 ||
      !(hasHeader || receives || writes || number == SYS_sendto))
    return std::nullopt;
  const auto flags = hasHeader ? call.rdx : call.r10;
  if (receives && ((flags & (MSG_WAITALL | MSG_PEEK)) != MSG_WAITALL ||
                   !isStreamSocket(thread, static_cast<int>(call.rdi))))
    return std::nullopt;
  const bool hasParts = hasHeader || number == SYS_writev;
  const msghdr header = hasHeader
                            ? readValue<msghdr>(thread, call.rsi)
                            : msghdr{.msg_iov = pointerAt<iovec>(call.rsi),
                                     .msg_iovlen = hasParts ? call.rdx : 1};
  std::size_t done = call.rax;
  for (std::size_t i = 0; i < header.msg_iovlen; ++i) {
    const iovec part =
        hasParts ? readValue<iovec>(thread, addressOf(header.msg_iov + i))
                 : iovec{header.msg_iov, call.rdx};
    if (done >= part.iov_len) {
      done -= part.iov_len;
      continue;
    }
    call.rip -= callInstruction.size();
    call.orig_rax = -1;
    call.rax = writes ? SYS_write : receives ? SYS_recvfrom : SYS_sendto;
    call.rsi = addressOf(part.iov_base) + done;
    call.rdx = part.iov_len - done;
    call.r10 = flags;
    call.r8 = call.r9 = 0;
    return call;
  }
  return std::nullopt;
}

bool hasHandler(int thread, int signal) {
  constexpr std::string_view key = "SigCgt:";
  std::ifstream status(fmt::format("/proc/{}/status", thread));
  for (std::string line; std::getline(status, line);)
    if (line.starts_with(key))
      return std::strtoull(&line[key.size()], nullptr, 16) >> (signal - 1) & 1;
  return false;
}

} // namespace

void Interruptions::restartWait(int thread) {
  constexpr long restartUnlessHandled = -514;
  constexpr std::array calls = {
      SYS_epoll_wait, SYS_epoll_pwait, SYS_epoll_pwait2, SYS_rt_sigtimedwait,
      SYS_semop,      SYS_semtimedop,  SYS_io_getevents, SYS_read,
      SYS_recvfrom,   SYS_recvmsg,     SYS_accept,       SYS_accept4,
      SYS_readv,      SYS_recvmmsg,    SYS_connect,      SYS_write,
      SYS_writev,     SYS_sendto,      SYS_sendmsg};
  user_regs_struct registers = registersOf(thread);
  const auto number = static_cast<long>(registers.orig_rax);
  if (static_cast<long>(registers.rax) != -EINTR ||
      std::ranges::count(calls, number) == 0)
    return;
  registers.rax = restartUnlessHandled;
  // Or else an event loop's timers would be put off by each snapshot.
  if (const auto entry = entries.find(thread);
      (number == SYS_epoll_wait || number == SYS_epoll_pwait) &&
      static_cast<int>(registers.r10) > 0 && entry != entries.end()) {
    const long waited =
        (Clock::now() - entry->second) / std::chrono::milliseconds(1);
    registers.r10 = std::max(static_cast<int>(registers.r10) - waited, 1L);
  }
  ptrace(PTRACE_SETREGS, thread, 0, &registers);
}

void Interruptions::finishTransfer(int thread, int signal) {
  if (isFinishing(thread))
    return;
  const user_regs_struct registers = registersOf(thread);
  if (const auto next = nextPart(thread, registers);
      next && (signal == 0 || !hasHandler(thread, signal))) {
    transfers[thread] = {registers, next->rdx};
    ptrace(PTRACE_SETREGS, thread, 0, &*next);
  }
}

void Interruptions::noteExit(int thread) {
  const auto found = transfers.find(thread);
  if (found == transfers.end())
    return;
  auto [own, requested] = found->second;
  const user_regs_struct now = registersOf(thread);
  // A signal's handler may have come first, or have just returned.
  if (now.rip != own.rip || now.rsp != own.rsp)
    return;
  own.rax += std::max(static_cast<long>(now.rax), 0L);
  ptrace(PTRACE_SETREGS, thread, 0, &own);
  transfers.erase(found);
  if (now.rax == requested)
    finishTransfer(thread);
}

void Interruptions::noteEnd(int thread) {
  entries.erase(thread);
  transfers.erase(thread);
}

} // namespace invivo
