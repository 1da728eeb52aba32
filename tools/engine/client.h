// The program that has started this engine. The engine ends when that does.
#pragma once

#include "tools/protocol/engine_channel.h"

#include <atomic>
#include <condition_variable>
#include <deque>

namespace invivo::engine {

class Client {
public:
  /// Construct it once the request has been read. It must last as long as the
  /// process.
  Client(int socket, int output, int errors);

  /// Never blocks, so that a job goes on while nobody watches. A progress event
  /// replaces an unsent one. The process ends once the final event is written.
  void send(Json event);
  void note(const std::string &text) { send(wire::event("note", text)); }
  [[noreturn]] static void awaitEnd();

  /// The last signal that it has sent, or 0.
  int takeSignal() { return signal.exchange(0); }
  void forget(int number) { signal.compare_exchange_strong(number, 0); }
  bool hasCancelled() const { return signal != 0; }

  /// Its standard output and error, as descriptors for a child of ours.
  std::map<int, int> streams;

private:
  [[noreturn]] void listen();
  [[noreturn]] void deliver();

  int socket;
  std::atomic<int> signal = 0;
  std::mutex mutex;
  std::condition_variable hasEvents;
  std::deque<Json> events;
};

} // namespace invivo::engine
