// Turns a forked, waiting host into a Snapshot in an image.
#pragma once

#include "capture/collector/elf_file.h"
#include "capture/collector/file_watcher.h"
#include "capture/collector/live_call.h"
#include "capture/pass/file_table.h"

namespace invivo {

class SnapshotReader {
public:
  SnapshotReader(ImageWriter &writer, FileRecorder &recorder,
                 FileWatcher &watcher)
      : writer(writer), recorder(recorder), watcher(watcher) {}

  Result<> read(WaitingProcess process, const Sighting &sighting);

private:
  struct Host;

  const ElfFile &elfFileOf(const Mapping &mapping, const ProcessMemory &memory);
  Result<> addModules(Host &host);
  Result<> addFile(Host &host, Address tableAddress);
  std::vector<StackFrame> describeCall(const Host &host, Address returnAddress);
  void addCallers(Host &host);
  void addHeapCalls(Host &host);
  void addLiveLines(Host &host);

  ImageWriter &writer;
  FileRecorder &recorder;
  FileWatcher &watcher;
  NativeSymbolizer symbolizer;
  /// By path and time of change.
  std::map<std::string, ElfFile> elfFiles;
};

} // namespace invivo
