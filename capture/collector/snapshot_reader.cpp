#include "capture/collector/snapshot_reader.h"

#include "capture/collector/code/known_code.h"
#include "capture/collector/process/process_state.h"
#include "capture/collector/process/row_finder.h"
#include "capture/image/queries/native_symbols.h"
#include "typesys/support/compression.h"

#include <link.h>

#include <set>
#include <sys/mman.h>
#include <ucontext.h>

namespace invivo {
namespace {

namespace fs = std::filesystem;

Result<Address> invoke(const Connection &connection, Address function) {
  INVIVO_TRY(connection.send(
      protocol::Request{protocol::Request::Kind::Invoke, function}));
  return connection.receive<Address>();
}

auto moduleHolding(const Snapshot &snapshot, Address address) {
  return std::ranges::find_if(snapshot.modules,
                              [&](const LoadedModule &module) {
                                return module.range.contains(address);
                              });
}

/// Where the thread is, and all that look like its return addresses.
std::set<Address> findFrames(const SavedThread &thread,
                             const Snapshot &snapshot,
                             const ProcessMemory &memory) {
  const Address top = alignDown(thread.registers[REG_RSP], sizeof(Address));
  const Mapping *stack = snapshot.mappingAt(top);
  const std::string words =
      memory.read(top, stack ? std::min(stack->range.end - top, megabyte) : 0);
  std::set<Address> addresses = {thread.registers[REG_RIP]};
  for (std::size_t at = 0; at < words.size(); at += sizeof(Address))
    addresses.insert(protocol::wordAt(words, at));
  std::erase_if(addresses, [&](Address address) {
    const Mapping *code = snapshot.mappingAt(address);
    return !code || !(code->protection & PROT_EXEC);
  });
  return addresses;
}

} // namespace

struct SnapshotReader::Host {
  const Connection &connection;
  const ProcessMemory &memory;
  const protocol::CallState &state;
  Snapshot &snapshot;
  Surroundings surroundings;
  /// Stored as source files, so not again as pages.
  std::vector<AddressRange> bitcode;
  std::string pointName;
  /// By module base.
  std::map<Address, RowsByFile> rowGroups;
  std::optional<std::vector<SavedThread>> otherThreads;
};

SnapshotReader::KnownElf &
SnapshotReader::elfFileOf(const Mapping &mapping, const ProcessMemory &memory) {
  std::error_code ignored;
  const auto changed = fs::last_write_time(mapping.path, ignored);
  const auto [entry, isNew] = elfFiles.try_emplace(
      fmt::format("{} {}", changed.time_since_epoch().count(), mapping.path));
  if (isNew) {
    auto file =
        mapping.path == "[vdso]"
            ? parseElf(memory.read(mapping.range.begin, mapping.range.size()))
            : readElf(mapping.path);
    entry->second = {std::move(file).value_or(ElfFile())};
  }
  return entry->second;
}

Result<> SnapshotReader::addModules(Host &host) {
  Snapshot &snapshot = host.snapshot;
  for (Address at = host.state.linkMap; at != 0;) {
    const auto link = host.memory.read<link_map>(at);
    at = addressOf(link.l_next);
    const Mapping *dynamic = snapshot.mappingAt(addressOf(link.l_ld));
    if (!dynamic)
      continue;
    KnownElf &file = elfFileOf(*dynamic, host.memory);
    if (!file.storedTable)
      file.storedTable = writer.addSymbolTable(file.table);
    LoadedModule module{.path = dynamic->path,
                        .base = link.l_addr,
                        .range = {link.l_addr + file.extent.begin,
                                  link.l_addr + file.extent.end},
                        .symbols = *file.storedTable};
    // A library that is already deleted has only its mappings to go by.
    if (file.extent.end == 0) {
      module.range = dynamic->range;
      for (const Mapping &mapping : snapshot.mappings)
        if (mapping.path == dynamic->path)
          module.range = {std::min(module.range.begin, mapping.range.begin),
                          std::max(module.range.end, mapping.range.end)};
    }
    if (module.path == "[vdso]")
      module.role = LoadedModule::Role::Vdso;
    if (module.range.contains(host.state.runtimeCode))
      module.role = LoadedModule::Role::Runtime;
    for (const ElfSymbol &symbol : file.table.symbols) {
      if (!symbol.isIndirect || !symbol.isExported)
        continue;
      const Address resolver = module.base + symbol.offset;
      const auto known = file.resolved.find(symbol.offset);
      const Address chosen =
          known != file.resolved.end()
              ? module.base + known->second
              : INVIVO_TRY(invoke(host.connection, resolver));
      snapshot.resolved[resolver] = chosen;
      if (isSystem(module) && module.range.contains(chosen))
        file.resolved[symbol.offset] = chosen - module.base;
    }
    snapshot.modules.push_back(std::move(module));
  }
  return {};
}

Result<const SnapshotReader::KnownSource *>
SnapshotReader::sourceOf(const FileTable &table, const ProcessMemory &memory) {
  const std::string record = memory.read(table.manifest, table.manifestSize);
  std::string bitcode = memory.read(table.bitcode, table.bitcodeSize);
  const std::string key = contentId(record) + contentId(bitcode);
  if (!sources.contains(key)) {
    Manifest manifest = INVIVO_TRY(parseManifest(record));
    const std::uint32_t stored = writer.addSourceFile(
        {manifest.sourcePath, manifest.functions, std::move(bitcode)});
    sources[key] = {std::move(manifest), stored};
  }
  return &sources[key];
}

std::uint64_t SnapshotReader::sizeOfSymbolAt(const Host &host,
                                             Address address) {
  const auto module = moduleHolding(host.snapshot, address);
  const Mapping *start = module == host.snapshot.modules.end()
                             ? nullptr
                             : host.snapshot.mappingAt(module->range.begin);
  if (start)
    for (const ElfSymbol &symbol : elfFileOf(*start, host.memory).table.symbols)
      if (module->base + symbol.offset == address && symbol.size > 0)
        return symbol.size;
  return 0;
}

Result<> SnapshotReader::addFile(Host &host, Address tableAddress) {
  const ProcessMemory &memory = host.memory;
  Snapshot &snapshot = host.snapshot;
  const auto table = memory.read<FileTable>(tableAddress);
  const auto &[manifest, stored] = *INVIVO_TRY(sourceOf(table, memory));
  const auto module = moduleHolding(snapshot, tableAddress);
  if (module == snapshot.modules.end())
    return fail("'{}' is in a library that the loader does not list; load it "
                "with dlopen, not dlmopen",
                manifest.sourcePath);

  const auto [groups, isNew] = host.rowGroups.try_emplace(module->base);
  if (isNew)
    groups->second = findRows(memory, snapshot, module->range);
  std::vector<Binding> bindings;
  for (const RowAddress &found : groups->second[table.slots]) {
    Binding row = manifest.rows.at(found.row);
    row.address = row.kind == Binding::Kind::ThreadLocal
                      ? INVIVO_TRY(invoke(host.connection, found.chosen))
                      : found.chosen;
    row.ownAddress = found.own;
    // Of common variables of one name, the linker keeps the largest, or else a
    // definition. Only the symbol's size shows whether that is this one.
    if (row.padding > 0 && row.ownAddress == 0 &&
        row.kind == Binding::Kind::Data &&
        sizeOfSymbolAt(host, row.address) != row.size + row.padding)
      row.size = row.padding = 0;
    bindings.push_back(std::move(row));
  }

  if (tableAddress == host.state.pointTable) {
    snapshot.pointFile = snapshot.files.size();
    snapshot.pointFunction = host.state.pointFunction;
    host.pointName = manifest.functions.at(snapshot.pointFunction).linkageName;
  }
  host.bitcode.push_back({table.bitcode, table.bitcode + table.bitcodeSize});
  snapshot.files.push_back(
      {.source = stored,
       .module = static_cast<std::uint32_t>(module - snapshot.modules.begin()),
       .slots = table.slots,
       .forwardingFlag = table.control + offsetof(SlotControl, forwarding),
       .bindings = std::move(bindings)});
  return {};
}

std::vector<StackFrame> SnapshotReader::describeCall(const Host &host,
                                                     Address returnAddress) {
  const Snapshot &snapshot = host.snapshot;
  // Within the call, which may be the last instruction of its line.
  const Address address = returnAddress - 1;
  const auto module = moduleHolding(snapshot, address);
  if (module == snapshot.modules.end())
    return {{.address = address}};
  const Mapping *mapping = snapshot.mappingAt(address);
  if (!mapping)
    return {{.address = address}};
  KnownElf &file = elfFileOf(*mapping, host.memory);
  std::vector<StackFrame> &frames = file.calls[address - module->base];
  // Their lines help nobody, and unpacking their debug files, where installed,
  // is over a third of a small capture's time.
  if (frames.empty())
    frames = isSystem(*module)
                 ? std::vector{describeBySymbols(*module, file.table, address)}
                 : symbolizer.symbolize(*module, address);
  for (StackFrame &frame : frames)
    frame.address = address;
  return frames;
}

void SnapshotReader::addHeapCalls(Host &host) {
  Snapshot &snapshot = host.snapshot;
  for (const HeapBlock &block : snapshot.heapBlocks)
    for (const Address call : {block.allocatedBy, block.freedBy})
      if (call != 0 && !snapshot.heapCalls.contains(call))
        snapshot.heapCalls[call] = describeCall(host, call);
}

void SnapshotReader::addCallers(Host &host) {
  std::vector<StackFrame> &callers = host.snapshot.callers;
  for (std::size_t i = 0; i < host.state.frameCount; ++i)
    std::ranges::move(describeCall(host, host.state.frames.at(i)),
                      std::back_inserter(callers));
  // The entry check makes its call from within the point.
  if (!callers.empty() && callers.front().function == host.pointName)
    callers.erase(callers.begin());
}

/// Where coroutines may go on: all the addresses of code that memory holds.
std::set<Address> SnapshotReader::findSuspended(Host &host) {
  const Snapshot &snapshot = host.snapshot;
  std::set<Address> addresses;
  for (const LoadedModule &module : snapshot.modules) {
    const Mapping *mapping = snapshot.mappingAt(module.range.begin);
    if (!mapping || isSystem(module) ||
        !mayHaveCoroutines(elfFileOf(*mapping, host.memory)))
      continue;
    for (const Mapping &holder : snapshot.mappings)
      for (const SavedPage &page : holder.pages)
        if (holder.protection & PROT_WRITE)
          for (const Address word :
               host.memory
                   .read<std::array<Address, pageSize / sizeof(Address)>>(
                       page.address))
            if (const Mapping *code = snapshot.mappingAt(word);
                code && (code->protection & PROT_EXEC))
              addresses.insert(word);
    break;
  }
  return addresses;
}

/// These functions resume as native code, when their files may be gone.
void SnapshotReader::addLiveLines(Host &host) {
  const Snapshot &snapshot = host.snapshot;
  std::set<Address> addresses = findSuspended(host);
  for (const StackFrame &caller : snapshot.callers)
    if (!caller.file.empty())
      addresses.insert(caller.address);
  if (host.otherThreads)
    for (const SavedThread &thread : *host.otherThreads)
      addresses.merge(findFrames(thread, snapshot, host.memory));
  std::set<Address> done;
  for (const Address address : addresses) {
    const auto module = moduleHolding(snapshot, address);
    if (std::ranges::count(snapshot.files, module - snapshot.modules.begin(),
                           &LoadedFile::module) == 0)
      continue;
    const ElfFile &file = elfFileOf(*snapshot.mappingAt(address), host.memory);
    for (const ElfSymbol &symbol : file.table.symbols)
      if (address - module->base - symbol.offset < symbol.size &&
          done.insert(module->base + symbol.offset).second)
        symbolizer.addLines(*module, symbol, host.surroundings);
  }
  // The end of one function can be the start of the next.
  std::ranges::sort(host.surroundings.lines, {}, [](const LineRow &row) {
    return std::pair(row.address, row.file != noIndex);
  });
}

void SnapshotReader::addActivity(Host &host, bool isStart) {
  const int process = host.connection.peerProcess();
  const std::vector<Descriptor> &open = host.snapshot.process.descriptors;
  activity.addSnapshot(
      process,
      {.hasAllThreads = host.otherThreads || host.surroundings.threads == 1,
       .threads = host.otherThreads.value_or(std::vector<SavedThread>()),
       .notifiers = describeNotifiers(process, open)},
      describeSockets(host.connection, open), isStart);
}

Result<std::size_t>
SnapshotReader::read(WaitingProcess &process,
                     const std::optional<CallContext> &context) {
  Host host{process.connection, process.memory, process.state,
            process.snapshot};
  const Connection &connection = host.connection;
  const protocol::CallState &state = host.state;
  Snapshot &snapshot = host.snapshot;
  describeSystem(connection.peerProcess(), host.surroundings);
  host.otherThreads = activity.takeThreads(connection.peerProcess());
  INVIVO_TRY(addModules(host));
  for (Address table = state.firstTable; table != 0;
       table = host.memory.read<FileTable>(table).next)
    INVIVO_TRY(addFile(host, table));
  if (host.pointName.empty())
    return fail("the call came after its file's destructors had run; choose "
                "an earlier call");
  addCallers(host);

  // Only now: finding thread-locals may have allocated them.
  INVIVO_TRY(process.readHeap(0, snapshot, host.surroundings.poisoned));
  snapshot.mappings = INVIVO_TRY(host.memory.listMappings());
  addHeapCalls(host);
  INVIVO_TRY(host.memory.savePages(snapshot.mappings, host.bitcode, writer));
  addLiveLines(host);
  // A process that died meanwhile would have read as zeros.
  if (host.memory.read<FileTable>(state.pointTable).version == 0)
    return fail("the host was killed while it was being saved; run it again");
  const std::size_t number = writer.addSnapshot(snapshot, context);
  const bool isStart = !context || host.pointName == "main";
  addActivity(host, isStart);
  recorder.addSnapshot(connection.peerProcess(), snapshot,
                       std::move(host.surroundings), !context, isStart);
  watcher.watch(connection.peerProcess());
  return number;
}

} // namespace invivo
