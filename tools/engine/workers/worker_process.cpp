#include "tools/engine/workers/worker_process.h"

#include "typesys/support/address.h"
#include "typesys/support/installation.h"
#include "typesys/support/subprocess.h"

#include <fcntl.h>
#include <gsl/util>
#include <poll.h>
#include <sys/mman.h>
#include <unistd.h>

#include <charconv>
#include <chrono>
#include <span>

namespace invivo {
namespace {

using worker::Status;

/// Follows what libFuzzer, or a dying worker, writes on standard error.
class Log {
public:
  int descriptor() const { return file.get(); }

  void catchUp() {
    std::array<char, 1 << 14> buffer;
    for (ssize_t count = 0;
         (count = pread(file.get(), buffer.data(), buffer.size(), offset)) > 0;
         offset += count)
      for (const char letter : std::span(buffer).first(count))
        if (letter == '\n')
          endLine();
        else
          line += letter;
  }

  std::uint64_t edges = 0;
  /// The last line that was not libFuzzer's progress.
  std::string lastRemark;

private:
  void endLine() {
    constexpr std::string_view label = " cov: ";
    if (const auto at = line.find(label);
        line.starts_with('#') && at != std::string::npos)
      std::from_chars(&line[at + label.size()], &line[line.size()], edges);
    else if (!line.starts_with("INFO:") && !line.starts_with('#'))
      lastRemark = line;
    line.clear();
  }

  FileDescriptor file{memfd_create("invivo-log", MFD_CLOEXEC)};
  off_t offset = 0;
  std::string line;
};

/// Unchecked code can damage the worker so that its own timer never fires, or
/// so that it sleeps. Goes by processor time and by quiet ticks, so that
/// neither a busy machine nor a suspended campaign is taken for a hang.
class Watchdog {
public:
  Watchdog(const worker::Request &request, const Subprocess &process)
      : process(process),
        patience(
            5 + request.setup.plan.limits.timeoutSeconds *
                    // Unoptimised code is given longer.
                    (std::holds_alternative<worker::CalibrateTask>(request.task)
                         ? 16
                         : 4)) {}

  /// After a tick in which the worker has sent nothing.
  bool isHung(const Status &status) {
    constexpr unsigned ticksOfSleep = 100;
    constexpr unsigned ticksToStop = 30;
    const double now = process.processorSeconds();
    const std::uint64_t count = status.allExecutions;
    sleepingTicks = now == std::exchange(seconds, now) ? sleepingTicks + 1 : 0;
    if (!status.isRunningCode || count != std::exchange(executions, count))
      progressAt = now;
    lateTicks += status.shouldStop ? 1 : 0;
    return sleepingTicks > ticksOfSleep || now - progressAt > patience ||
           lateTicks > ticksToStop;
  }

private:
  const Subprocess &process;
  double patience;
  double seconds = 0;
  double progressAt = 0;
  std::uint64_t executions = 0;
  unsigned sleepingTicks = 0;
  unsigned lateTicks = 0;
};

worker::Unsuitable lostWorker(const std::string &how) {
  return {"its worker process " + how, true};
}

tl::unexpected<Error> cannotStart() {
  return fail(
      "cannot start a worker: {}; free some memory, or raise the limits "
      "that ulimit sets",
      std::generic_category().message(errno));
}

bool awaitReply(int pipe, std::mutex *held) {
  constexpr int tickMilliseconds = 100;
  pollfd event{pipe, POLLIN};
  if (held)
    held->unlock();
  const bool isReady = poll(&event, 1, tickMilliseconds) > 0;
  if (held)
    held->lock();
  return isReady;
}

/// Returns false at the end of the stream.
bool readSome(int pipe, std::string &stream) {
  std::array<char, 1 << 16> buffer;
  const ssize_t count =
      TEMP_FAILURE_RETRY(read(pipe, buffer.data(), buffer.size()));
  if (count > 0)
    stream.append(buffer.data(), count);
  return count > 0;
}

Result<worker::Message> runProcess(const worker::Request &request,
                                   const WorkerObserver &observer) {
  const FileDescriptor requestFile(memfd_create("invivo-request", MFD_CLOEXEC));
  const FileDescriptor statusFile(memfd_create("invivo-status", MFD_CLOEXEC));
  std::array<int, 2> ends{};
  if (!writeAll(requestFile.get(), encode(request)) ||
      ftruncate(statusFile.get(), sizeof(Status)) != 0 ||
      pipe2(ends.data(), O_CLOEXEC) != 0)
    return cannotStart();
  const FileDescriptor replies(ends[0]);
  FileDescriptor workersEnd(ends[1]);
  // A large pipe, so that the worker need not wait while we store its inputs.
  fcntl(ends[1], F_SETPIPE_SZ, megabyte);
  void *shared = mmap(nullptr, sizeof(Status), PROT_READ | PROT_WRITE,
                      MAP_SHARED, statusFile.get(), 0);
  if (shared == MAP_FAILED)
    return cannotStart();
  const auto unmap = gsl::finally([&] { munmap(shared, sizeof(Status)); });
  auto &status = *static_cast<Status *>(shared);

  Log log;
  Subprocess process = INVIVO_TRY(Subprocess::start(
      {.command = {workerPath()},
       .descriptors = {{STDOUT_FILENO, log.descriptor()},
                       {STDERR_FILENO, log.descriptor()},
                       {worker::RequestFile, requestFile.get()},
                       {worker::ReplyPipe, workersEnd.get()},
                       {worker::StatusFile, statusFile.get()}}}));
  workersEnd = {};

  Watchdog watchdog(request, process);
  std::string stream;
  for (bool isOpen = true; isOpen;) {
    const bool hasNews = awaitReply(replies.get(), observer.held);
    isOpen = !hasNews || readSome(replies.get(), stream);
    log.catchUp();
    if (observer.onTick)
      INVIVO_TRY(observer.onTick(status, log.edges));
    while (auto message = worker::takeMessage(stream)) {
      if (const auto *error = std::get_if<Error>(&*message))
        return tl::unexpected(*error);
      if (!std::holds_alternative<worker::Event>(*message))
        return std::move(*message);
      if (observer.onEvent)
        INVIVO_TRY(observer.onEvent(std::get<worker::Event>(*message)));
    }
    if (!hasNews && watchdog.isHung(status))
      return lostWorker("hung");
  }
  const int ending = process.wait();
  return lostWorker(fmt::format("died with status {}{}{}", ending,
                                log.lastRemark.empty() ? "" : ": ",
                                log.lastRemark));
}

} // namespace

Result<worker::Message> runWorker(worker::Request request,
                                  const WorkerObserver &observer) {
  for (;;) {
    worker::Message message = INVIVO_TRY(runProcess(request, observer));
    auto *needed = std::get_if<worker::NeedsOtherCode>(&message);
    if (!needed)
      return message;
    if (needed->sources.empty())
      request.setup.mayLeaveOutCode = false;
    else if (observer.onEvent)
      INVIVO_TRY(observer.onEvent(worker::RanQuickCode{needed->sources}));
    request.setup.optimised.merge(needed->sources);
  }
}

} // namespace invivo
