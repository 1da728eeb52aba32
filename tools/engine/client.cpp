#include "tools/engine/client.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <thread>

namespace invivo::engine {

Client::Client(int socket, int output, int errors) : socket(socket) {
  for (const int descriptor : {socket, output, errors})
    fcntl(descriptor, F_SETFD, FD_CLOEXEC);
  if (output >= 0)
    streams[STDOUT_FILENO] = output;
  if (errors >= 0)
    streams[STDERR_FILENO] = errors;
  std::thread([this] { listen(); }).detach();
  std::thread([this] { deliver(); }).detach();
}

void Client::listen() {
  for (std::uint8_t number = 0;
       TEMP_FAILURE_RETRY(read(socket, &number, 1)) == 1;)
    // SIGINT may only end the host, so it must not replace a pending signal
    // that ends the job.
    if (number != SIGINT || signal == 0)
      signal = number == wire::cancel ? SIGTERM : number;
  _exit(1);
}

void Client::deliver() {
  for (;;) {
    std::unique_lock lock(mutex);
    hasEvents.wait(lock, [&] { return !events.empty(); });
    const Json event = std::move(events.front());
    events.pop_front();
    lock.unlock();
    if (!wire::send(socket, event) || wire::isLast(event))
      _exit(0);
  }
}

void Client::send(Json event) {
  const std::lock_guard lock(mutex);
  if (!events.empty() && events.back().at("event") == "progress" &&
      event.at("event") == "progress")
    events.pop_back();
  events.push_back(std::move(event));
  hasEvents.notify_one();
}

void Client::awaitEnd() {
  for (;;)
    pause();
}

} // namespace invivo::engine
