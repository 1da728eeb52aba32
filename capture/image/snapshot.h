// What an image holds. Nothing here depends on how the runtime or the compiler
// pass lay out their own data.
#pragma once

#include "capture/image/machine_state.h"
#include "typesys/inference/ranking.h"

#include <algorithm>
#include <map>
#include <memory>
#include <set>
#include <string>
#include <vector>

namespace invivo {

/// A function that a source file defines. Its position is its slot's.
struct DefinedFunction {
  enum class Check : std::uint8_t {
    /// Never looks at its slot.
    None,
    /// Only calls that were not inlined look at the slot.
    Entry,
    EveryCall,
  };
  std::string linkageName;
  std::string file;
  std::uint32_t line = 0;
  bool isLocal = false;
  /// Follows the System V calling convention, which a snapshot assumes.
  bool isSystemV = true;
  Check check = Check::None;
};

/// Where a source file and its lines are in a newer build.
struct MovedFile {
  std::string path;
  /// The new MD5, where the compiler gave one.
  std::string checksum;
  /// Maps the old lines of unchanged functions to their new ones.
  std::map<std::uint32_t, std::uint32_t> lines;

  std::uint32_t lineOf(std::uint32_t old) const {
    const auto found = lines.find(old);
    return found == lines.end() ? old : found->second;
  }
};

/// By the old path.
using Moves = std::map<std::string, MovedFile>;

void moveLine(const Moves &moves, std::string &file, std::uint32_t &line);

struct ReplacedFile;

/// One file compiled by invivo-cc, stored once however often it is loaded.
struct SourceFile {
  std::string path;
  std::vector<DefinedFunction> functions;
  /// Unoptimised, with debug info, compressed.
  std::string bitcode;
  /// Not stored. Null unless this file is from a CodePatch.
  std::shared_ptr<ReplacedFile> replaced;

  /// The functions of the captured build, which the process has slots for.
  const std::vector<DefinedFunction> &nativeFunctions() const;
};

struct ReplacedFile {
  /// Empty for a file that is new. It has its bitcode only if the two differ in
  /// nothing but `moves`, so that its machine code serves for both.
  SourceFile captured;
  Moves moves;
};

inline const std::vector<DefinedFunction> &SourceFile::nativeFunctions() const {
  return replaced ? replaced->captured.functions : functions;
}

/// What a CodePatch needs of a file in one process, by linkage names.
struct Renewal {
  /// Functions with no native code that other files call.
  std::set<std::string> entries;
  /// Variables that get this file's initial value before the first execution.
  std::set<std::string> variables;
  /// Functions that then run once, in this order.
  std::vector<std::string> initialisers;
  /// Functions that no execution is expected to enter. They are not compiled,
  /// and one that does enter ends as if the function were missing.
  std::set<std::string> leftOut;
};

/// Where one name of a source file's bitcode lives in the process.
struct Binding {
  enum class Kind : std::uint8_t {
    Data,
    ThreadLocal,
    Function,
    /// Good for calling but not for comparing: it may be a PLT entry.
    CallTarget,
  };
  std::string linkageName;
  Kind kind = Kind::Data;
  /// What the linker and the loader chose for the name.
  Address address = 0;
  /// This file's own definition; 0 for none, or one of many equal copies.
  Address ownAddress = 0;
  std::uint64_t size = 0;
  /// Bytes after a global that nothing may touch.
  std::uint64_t padding = 0;

  /// It is only a red zone, in front of a global.
  bool isGuard() const { return size == 0 && padding > 0; }
  bool isOverridden() const { return ownAddress != 0 && ownAddress != address; }
};

/// A source file as part of one process.
struct LoadedFile {
  /// Index among the image's source files.
  std::uint32_t source = 0;
  /// Index among the snapshot's modules.
  std::uint32_t module = 0;
  /// One pointer for each function; a function calls what its slot holds.
  Address slots = 0;
  /// A byte: if set, that call replaces the function's body.
  Address forwardingFlag = 0;
  std::vector<Binding> bindings;
  /// Not stored.
  Renewal renewal;
};

/// Null if the file binds no such name.
inline const Binding *findBinding(const LoadedFile &file,
                                  const std::string &name) {
  const auto found =
      std::ranges::find(file.bindings, name, &Binding::linkageName);
  return found == file.bindings.end() ? nullptr : &*found;
}

struct ElfSymbol {
  std::string name;
  std::uint64_t offset = 0;
  std::uint64_t size = 0;
  bool isFunction = false;
  bool isExported = false;
  /// `offset` is that of a resolver.
  bool isIndirect = false;
};

/// The symbols of a program or shared library, by offset.
struct SymbolTable {
  std::vector<ElfSymbol> symbols;
  /// Of .eh_frame; 0 where there is none that ends with a terminator.
  std::uint64_t unwindOffset = 0;
};

/// A program or shared library as part of one process.
struct LoadedModule {
  enum class Role : std::uint8_t { Ordinary, Runtime, Vdso };
  std::string path;
  Role role = Role::Ordinary;
  Address base = 0;
  AddressRange range;
  /// Index among the image's symbol tables.
  std::uint32_t symbols = 0;
};

struct SavedPage {
  Address address;
  /// Index among the image's pages.
  std::uint64_t content;
};

struct Mapping {
  AddressRange range;
  /// PROT_* bits.
  std::uint32_t protection = 0;
  bool isShared = false;
  std::string path;
  std::uint64_t fileOffset = 0;
  /// By address. Pages of zeros are left out.
  std::vector<SavedPage> pages;
};

struct Descriptor {
  std::int32_t number = 0;
  /// As /proc shows it: a path, or a name such as "pipe:[12]".
  std::string target;
  std::uint32_t mode = 0;
  std::uint32_t flags = 0;
  std::uint64_t offset = 0;
};

struct StackFrame {
  Address address = 0;
  std::string function;
  /// Empty where the code has no debug info.
  std::string file;
  std::uint32_t line = 0;
  std::uint32_t column = 0;
  std::string module;
  std::uint64_t moduleOffset = 0;
};

struct ProcessState {
  std::vector<std::string> command;
  std::string workingFolder;
  std::vector<Descriptor> descriptors;
  SignalState signals{};
  std::int32_t processId = 0;
  std::int32_t threadId = 0;
  std::uint32_t userId = 0;
  std::uint32_t groupId = 0;
  std::uint64_t stackLimit = 0;
  std::uint64_t realNanoseconds = 0;
  std::uint64_t monotonicNanoseconds = 0;
  Address errnoAddress = 0;
};

/// A process at the entry of one call.
struct Snapshot {
  Registers registers{};
  /// The point: an index into `files`, and one into that file's functions.
  std::uint32_t pointFile = 0;
  std::uint32_t pointFunction = 0;
  /// Says which allocator functions the runtime has, and how to redirect them.
  std::uint32_t runtimeInterface = 0;
  /// Innermost first.
  std::vector<StackFrame> callers;
  ProcessState process;
  /// By address, as are the heap's regions and blocks.
  std::vector<Mapping> mappings;
  /// Whatever is in a region but in no live block is off limits.
  std::vector<AddressRange> heapRegions;
  std::vector<HeapBlock> heapBlocks;
  /// The calls that allocated or freed those blocks, by return address.
  std::map<Address, std::vector<StackFrame>> heapCalls;
  /// In the loader's search order.
  std::vector<LoadedModule> modules;
  std::vector<LoadedFile> files;
  /// What each exported indirect function's resolver returned.
  std::map<Address, Address> resolved;

  const Mapping *mappingAt(Address address) const {
    const auto found = std::ranges::upper_bound(
        mappings, address, {}, [](const Mapping &m) { return m.range.end; });
    return found != mappings.end() && found->range.contains(address) ? &*found
                                                                     : nullptr;
  }

  /// The live block that holds `address` or ends at it.
  const HeapBlock *liveBlockAt(Address address) const {
    auto found =
        std::ranges::upper_bound(heapBlocks, address, {}, &HeapBlock::address);
    if (found == heapBlocks.begin())
      return nullptr;
    --found;
    return address <= found->address + found->size &&
                   found->state == HeapBlock::State::Live
               ? &*found
               : nullptr;
  }
};

/// Why a call was captured.
struct CallContext {
  Role role = Role::Named;
  /// As Merits::origin.
  std::string origin;
};

/// What the captured code may rely on in a processor.
struct CpuRequirements {
  std::vector<std::string> features;
  /// The register save area that lazy binding reserves; 0 without lazy binding.
  std::uint32_t xsaveSize = 0;
};

struct ImageInfo {
  std::string toolVersion;
  std::vector<std::string> command;
  CpuRequirements cpu;
};

/// The version of the interface to the runtime inside a snapshot. In 1 it
/// exports malloc, free, calloc, realloc, reallocarray, memalign,
/// aligned_alloc, posix_memalign, valloc, pvalloc, malloc_usable_size and the
/// two functions that register files, each with 16 bytes at its entry that may
/// be overwritten. 2 adds the function that takes manual poisoning.
inline constexpr std::uint32_t currentRuntimeInterface = 2;

} // namespace invivo
