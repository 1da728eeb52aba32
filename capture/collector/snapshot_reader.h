// Turns a forked, waiting host into a Snapshot in an image.
#pragma once

#include "capture/collector/connection.h"
#include "capture/collector/elf_file.h"
#include "capture/collector/file_watcher.h"
#include "capture/collector/process_memory.h"
#include "capture/pass/file_table.h"

namespace invivo {

struct Manifest;
Result<Manifest> parseManifest(std::string_view compressed);

class SnapshotReader {
public:
  SnapshotReader(ImageWriter &writer, FileRecorder &recorder,
                 FileWatcher &watcher)
      : writer(writer), recorder(recorder), watcher(watcher) {}

  /// Accepts the call that the runtime has just offered.
  Result<> read(const Connection &connection);

private:
  struct Host;

  const ElfFile &elfFileOf(const Mapping &mapping, const ProcessMemory &memory);
  Result<> addModules(Host &host);
  Result<> addFile(Host &host, Address tableAddress);
  std::vector<StackFrame> describeCall(const Snapshot &snapshot,
                                       Address returnAddress);
  void addCallers(Host &host);
  void addHeapCalls(Snapshot &snapshot);
  void addLiveLines(Host &host);

  ImageWriter &writer;
  FileRecorder &recorder;
  FileWatcher &watcher;
  NativeSymbolizer symbolizer;
  /// By path and time of change.
  std::map<std::string, ElfFile> elfFiles;
};

} // namespace invivo
