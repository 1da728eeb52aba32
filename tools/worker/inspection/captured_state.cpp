#include "tools/worker/inspection/captured_state.h"

#include "capture/image/unwritten.h"
#include "jit/compiler/native_decoder.h"

#include <sys/mman.h>

namespace invivo::worker {
namespace {

/// Each costs a copy of its page in every later execution.
constexpr std::size_t mostUnwrittenPages = 1024;

std::vector<AddressRange> findUnwritten(const Snapshot &snapshot) {
  constexpr std::uint64_t word = sizeof(std::uint32_t);
  std::vector<AddressRange> runs;
  std::set<Address> pages;
  for (const HeapBlock &block : snapshot.heapBlocks) {
    const Mapping *mapping = snapshot.mappingAt(block.address);
    if (block.state != HeapBlock::State::Live || !mapping ||
        !(mapping->protection & PROT_WRITE))
      continue;
    const Address end =
        std::min(block.address + std::min(block.size, mostUnwrittenBytes),
                 mapping->range.end);
    for (Address at = block.address;
         at + word <= end && pages.size() < mostUnwrittenPages; at += word) {
      if (*pointerAt<std::uint32_t>(at) != unwrittenWordAt(at))
        continue;
      pages.insert(at / pageSize);
      // Right after data, the first byte may be data that looks the same.
      if (runs.empty() || runs.back().end != at)
        runs.push_back(
            {at + (at > block.address && *pointerAt(at - 1) != 0 ? 1 : 0)});
      runs.back().end = at + word;
    }
  }
  return runs;
}

/// The native code that has bitcode, and can still run.
class LiveCode {
public:
  explicit LiveCode(const Session &session) : session(session) {
    for (const LinkedCode::Forward &forward : session.linked.code.forwards)
      replaced.insert(forward.nativeEntry);
    for (const LoadedModule &module : session.snapshot.modules)
      addFunctions(module);
  }

  std::vector<NativeAccess> findAccesses() && {
    const Snapshot &snapshot = session.snapshot;
    addIfResumed(session.continuation.hostReturn);
    for (const Mapping &mapping : snapshot.mappings)
      for (const SavedPage &page : mapping.pages)
        if (mapping.protection & PROT_WRITE)
          for (const Address word :
               std::span(pointerAt<const Address>(page.address),
                         pageSize / sizeof(Address)))
            addIfResumed(word);
    std::ranges::sort(accesses, {}, &NativeAccess::instruction);
    return std::move(accesses);
  }

private:
  struct Function {
    Address end = 0;
    /// It continues a C++ coroutine, whose frame holds its address.
    bool resumes = false;
    bool isAdded = false;
  };

  void addFunctions(const LoadedModule &module) {
    const Snapshot &snapshot = session.snapshot;
    std::set<std::string_view> checked;
    for (std::size_t i = 0; i < snapshot.files.size(); ++i)
      if (&snapshot.modules[snapshot.files[i].module] == &module)
        for (const DefinedFunction &function :
             session.image.sourceFiles[snapshot.files[i].source]
                 .nativeFunctions())
          if (std::ranges::count(session.files[i].unsanitized,
                                 function.linkageName) == 0)
            checked.insert(function.linkageName);
    if (checked.empty())
      return;
    for (const ElfSymbol &symbol :
         session.image.symbolTables[module.symbols].symbols)
      // The optimiser adds a suffix for each part or copy that it makes.
      if (const std::string_view name = symbol.name;
          symbol.isFunction && symbol.size > 0 &&
          checked.contains(name.substr(0, name.find('.')))) {
        const Address start = module.base + symbol.offset;
        functions[start] = {start + symbol.size,
                            name.ends_with(".resume") ||
                                name.ends_with(".destroy")};
        span = {std::min(span.begin, start),
                std::max(span.end, start + symbol.size)};
      }
  }

  /// An address within a function is taken for one to return to.
  void addIfResumed(Address address) {
    if (address < span.begin || address >= span.end)
      return;
    const auto &[start, function] = *std::prev(functions.upper_bound(address));
    if (address < function.end && (address > start || function.resumes))
      add(start);
  }

  void add(Address start) {
    Function &function = functions.at(start);
    if (std::exchange(function.isAdded, true))
      return;
    const DecodedFunction decoded = decodeNative({start, function.end});
    accesses.insert(accesses.end(), decoded.accesses.begin(),
                    decoded.accesses.end());
    for (const Address callee : decoded.callees)
      if (functions.contains(callee) && !replaced.contains(callee))
        add(callee);
  }

  const Session &session;
  std::set<Address> replaced;
  std::map<Address, Function> functions;
  AddressRange span = {UINT64_MAX, 0};
  std::vector<NativeAccess> accesses;
};

} // namespace

void startInspecting(Session &session) {
  session.sandbox.restore();
  static const std::vector<AddressRange> unwritten =
      findUnwritten(session.snapshot);
  static const std::vector<NativeAccess> accesses =
      session.image.isStart(session.snapshot)
          ? std::vector<NativeAccess>()
          : LiveCode(session).findAccesses();
  session.variations.unwritten = unwritten;
  if (!accesses.empty() && !session.nativeTraps.plant(accesses))
    finish(
        Unsuitable{"the captured code cannot be made writable for its checks"});
  session.inspects = true;
  session.skipLongStart();
}

} // namespace invivo::worker
