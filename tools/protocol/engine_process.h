// One job's engine, as a client sees it. The commands and libinvivo are
// clients.
#pragma once

#include "tools/protocol/engine_channel.h"
#include "typesys/support/subprocess.h"

namespace invivo {

class EngineProcess {
public:
  /// What goes wrong comes as the last event.
  EngineProcess(const std::string &operation, Json options);
  /// For a job that cannot start.
  explicit EngineProcess(const std::string &message);
  ~EngineProcess();

  /// Null if none comes in time, or a signal does; a negative time has no end.
  /// Valid until the next call. The last event comes again and again.
  const Json *next(int milliseconds);

  /// The one that `next` has last returned, as JSON in UTF-8.
  std::string eventText() const {
    return event.dump(-1, ' ', false, Json::error_handler_t::replace);
  }
  int descriptor() const { return socket.get(); }
  /// Safe in a signal handler.
  void signal(int number) const;

private:
  Result<> start(const Json &request);
  void endWith(const std::string &message);
  std::string explainDeath();

  /// Open until the end, so that `signal` never meets another's descriptor.
  FileDescriptor socket;
  /// All that the engine itself prints.
  FileDescriptor log;
  std::optional<Subprocess> process;
  Json event;
  bool isOver = false;
};

} // namespace invivo
