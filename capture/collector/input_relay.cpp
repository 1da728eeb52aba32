#include "capture/collector/input_relay.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <array>

namespace invivo {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t batchSize = 1 << 16;

} // namespace

InputRelay::InputRelay(std::uint64_t limit) : limit(limit) {
  struct stat status{};
  std::array<int, 2> ends{};
  if (fstat(STDIN_FILENO, &status) != 0 || !S_ISFIFO(status.st_mode) ||
      pipe2(ends.data(), O_CLOEXEC) != 0)
    return;
  readEnd = FileDescriptor(ends[0]);
  writeEnd = FileDescriptor(ends[1]);
  thread = std::jthread([this](const std::stop_token &stop) { relay(stop); });
}

bool InputRelay::isHostsPipe(std::uint64_t inode) const {
  struct stat status{};
  return fstat(readEnd.get(), &status) == 0 && status.st_ino == inode;
}

std::size_t InputRelay::unread() const {
  int count = 0;
  ioctl(readEnd.get(), FIONREAD, &count);
  return count;
}

std::uint64_t InputRelay::position() {
  const std::lock_guard lock(mutex);
  isKeeping = true;
  return passedOn - unread();
}

void InputRelay::relay(const std::stop_token &stop) {
  std::string batch;
  while (!stop.stop_requested()) {
    pollfd event{STDIN_FILENO, POLLIN};
    if (poll(&event, 1, 10) <= 0)
      continue;
    std::unique_lock lock(mutex);
    const ssize_t copied =
        tee(STDIN_FILENO, writeEnd.get(), batchSize, SPLICE_F_NONBLOCK);
    if (copied < 0 && (errno == EAGAIN || errno == EINTR))
      continue;
    if (copied <= 0) {
      kept.isWhole = !kept.isOverLimit;
      break;
    }
    if (!isKeeping) {
      kept.bytes.clear();
      passedOn = 0;
    }
    passedOn += copied;
    lock.unlock();

    // No event says that a pipe has been emptied.
    for (auto pause = 20us; unread() > 0 && !stop.stop_requested();
         pause = std::min(2 * pause, 10'000us))
      std::this_thread::sleep_for(pause);
    const std::size_t left = unread();
    batch.resize(copied);
    const auto take = [&](int pipe, std::size_t at, std::size_t count) {
      return count == 0 ||
             TEMP_FAILURE_RETRY(read(pipe, &batch[at], count)) > 0;
    };
    // What the host left stays in our input, and is kept from its copy.
    if (!take(STDIN_FILENO, 0, copied - left) ||
        !take(readEnd.get(), copied - left, left))
      break;
    lock.lock();
    kept.isOverLimit |= isKeeping && kept.bytes.size() + batch.size() > limit;
    if (!kept.isOverLimit)
      kept.bytes += batch;
  }
  writeEnd = {};
}

InputRelay::Kept InputRelay::finish() {
  thread = {};
  return std::move(kept);
}

} // namespace invivo
