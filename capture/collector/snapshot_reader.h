// Turns a forked, waiting host into a Snapshot in an image.
#pragma once

#include "capture/collector/calls/live_call.h"
#include "capture/collector/files/file_watcher.h"
#include "capture/collector/process/elf_file.h"
#include "capture/objects/file_table.h"
#include "capture/objects/manifest.h"

namespace invivo {

class SnapshotReader {
public:
  SnapshotReader(ImageWriter &writer, FileRecorder &recorder,
                 ActivityRecorder &activity, FileWatcher &watcher)
      : writer(writer), recorder(recorder), activity(activity),
        watcher(watcher) {}

  /// Completes the process's snapshot, and returns its number in the writer.
  Result<std::size_t> read(WaitingProcess &process,
                           const std::optional<CallContext> &context);

private:
  struct Host;

  /// An ELF file is read once, however many snapshots have it loaded.
  struct KnownElf : ElfFile {
    std::optional<std::uint32_t> storedTable;
    /// By offset: what its resolvers returned, and where its calls are.
    std::map<std::uint64_t, std::uint64_t> resolved;
    std::map<std::uint64_t, std::vector<StackFrame>> calls;
  };
  struct KnownSource {
    Manifest manifest;
    std::uint32_t stored = 0;
  };

  Result<const KnownSource *> sourceOf(const FileTable &table,
                                       const ProcessMemory &memory);
  KnownElf &elfFileOf(const Mapping &mapping, const ProcessMemory &memory);
  Result<> addModules(Host &host);
  /// 0 if there is none.
  std::uint64_t sizeOfSymbolAt(const Host &host, Address address);
  Result<> addFile(Host &host, Address tableAddress);
  std::vector<StackFrame> describeCall(const Host &host, Address returnAddress);
  void addCallers(Host &host);
  void addHeapCalls(Host &host);
  std::set<Address> findSuspended(Host &host);
  void addLiveLines(Host &host);
  void addActivity(Host &host, bool isStart);

  ImageWriter &writer;
  FileRecorder &recorder;
  ActivityRecorder &activity;
  FileWatcher &watcher;
  NativeSymbolizer symbolizer;
  /// By path and time of change.
  std::map<std::string, KnownElf> elfFiles;
  /// By content.
  std::map<std::string, KnownSource> sources;
};

} // namespace invivo
