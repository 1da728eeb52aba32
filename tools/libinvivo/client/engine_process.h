// One job's engine, as the caller's process sees it.
#pragma once

#include "capture/collector/subprocess.h"
#include "tools/libinvivo/client/wire.h"

namespace invivo {

class EngineProcess {
public:
  /// What goes wrong comes as the last event.
  EngineProcess(const std::string &operation, wire::Tree options);
  /// For a job that cannot start.
  explicit EngineProcess(const std::string &message);
  ~EngineProcess();

  /// Null if none comes in time, or a signal does; a negative time has no end.
  /// Valid until the next call. The last event comes again and again.
  const wire::Tree *next(int milliseconds);

  int descriptor() const { return socket.get(); }
  /// Safe in a signal handler.
  void signal(int number) const;

private:
  Result<> start(const wire::Tree &request);
  void endWith(const std::string &message);
  std::string explainDeath();

  /// Open until the end, so that `signal` never meets another's descriptor.
  FileDescriptor socket;
  /// All that the engine itself prints.
  FileDescriptor log;
  std::optional<Subprocess> process;
  wire::Tree event;
  bool isOver = false;
};

} // namespace invivo
