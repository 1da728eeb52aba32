#include "tools/protocol/engine_process.h"

#include "typesys/support/installation.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

namespace invivo {
namespace {

/// Never a standard stream, even where the caller has closed one.
FileDescriptor copyOf(int descriptor) {
  return FileDescriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, STDERR_FILENO + 1));
}

} // namespace

EngineProcess::EngineProcess(const std::string &operation, Json options) {
  if (const Result<> started =
          start({{"operation", operation}, {"options", std::move(options)}});
      !started)
    endWith(started.error().message);
}

EngineProcess::EngineProcess(const std::string &message) { endWith(message); }

EngineProcess::~EngineProcess() {
  signal(wire::cancel);
  try {
    while (!isOver)
      next(-1);
  } catch (const std::exception &) {
    // For want of memory. The engine's workers die with it.
    process.reset();
  }
}

Result<> EngineProcess::start(const Json &request) {
  const Path engine = enginePath();
  if (access(engine.c_str(), X_OK) != 0)
    return fail("'{}' is missing; install invivo again", engine.string());
  // For the programs that the engine runs on the user's behalf.
  const FileDescriptor output = copyOf(STDOUT_FILENO);
  const FileDescriptor errors = copyOf(STDERR_FILENO);
  FileDescriptor theirs;
  if (std::array<int, 2> ends{};
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) == 0) {
    const FileDescriptor first(ends[0]);
    const FileDescriptor second(ends[1]);
    socket = copyOf(first.get());
    theirs = copyOf(second.get());
    log = copyOf(FileDescriptor(memfd_create("invivo-log", MFD_CLOEXEC)).get());
  }
  if (!socket || !theirs || !log)
    return fail("cannot start a job, for want of file descriptors; close some, "
                "or raise the limit that ulimit -n sets");
  Subprocess::Options options{
      .command = {engine},
      .descriptors = {{STDOUT_FILENO, log.get()}, {STDERR_FILENO, log.get()}}};
  // These keep their numbers, so that they displace none of the caller's other
  // descriptors, which a host inherits.
  for (const int descriptor : {theirs.get(), output.get(), errors.get()}) {
    options.command.push_back(std::to_string(descriptor));
    if (descriptor >= 0)
      options.descriptors[descriptor] = descriptor;
  }
  process.emplace(INVIVO_TRY(Subprocess::start(options)));
  theirs = {};
  // If it has died, `next` says how.
  wire::send(socket.get(), request);
  return {};
}

void EngineProcess::endWith(const std::string &message) {
  event = wire::event("error", message);
  isOver = true;
  // Always readable, so that an event loop comes for the error.
  if (!process)
    socket = FileDescriptor(eventfd(1, EFD_CLOEXEC));
}

std::string EngineProcess::explainDeath() {
  constexpr std::uint64_t longestLog = 1 << 20;
  const int status = process ? process->wait() : 0;
  lseek(log.get(), 0, SEEK_SET);
  std::string said = readAll(log.get(), "log", longestLog).value_or("");
  said.erase(said.find_last_not_of('\n') + 1);
  said.erase(0, said.rfind('\n') + 1);
  return fmt::format("invivo's engine died with status {}{}{}; what it had "
                     "stored is kept, so run the job again",
                     status, said.empty() ? "" : ": ", said);
}

const Json *EngineProcess::next(int milliseconds) {
  if (isOver || !process)
    return &event;
  // The engine's exit is watched too. A child that the caller forked at the
  // wrong moment may hold the socket open.
  std::array<pollfd, 2> events = {
      {{socket.get(), POLLIN}, {process->exitDescriptor(), POLLIN}}};
  if (poll(events.data(), events.size(), milliseconds) <= 0)
    return nullptr;
  if (events[1].revents != 0)
    shutdown(socket.get(), SHUT_RD);
  auto received = wire::receive(socket.get());
  if (!received) {
    endWith(explainDeath());
    return &event;
  }
  event = std::move(*received);
  isOver = wire::isLast(event);
  if (isOver)
    process->wait();
  return &event;
}

void EngineProcess::signal(int number) const {
  const int saved = errno;
  const auto byte = static_cast<std::uint8_t>(number);
  send(socket.get(), &byte, 1, MSG_NOSIGNAL | MSG_DONTWAIT);
  errno = saved;
}

} // namespace invivo
