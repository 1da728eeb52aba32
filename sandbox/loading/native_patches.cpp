#include "sandbox/loading/native_patches.h"

#include "capture/objects/file_table.h"
#include "sandbox/checks/cancellable_calls.h"
#include "sandbox/checks/unwinder_hooks.h"
#include "sandbox/guest/hooks.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/loading/imports.h"

#include <elf.h>
#include <sys/syscall.h>

#include <cstring>

namespace invivo::sandbox {
namespace {

template <class T>
void writeCode(Address address, std::string_view before, T operand,
               std::string_view after) {
  auto *at = static_cast<char *>(
      mempcpy(pointerAt(address), before.data(), before.size()));
  after.copy(static_cast<char *>(mempcpy(at, &operand, sizeof operand)),
             after.size());
}

constexpr std::uint64_t jumpSize = 12;

void writeJump(Address entry, Address target) {
  // movabs $target, %rax; jmp *%rax
  writeCode(entry, "\x48\xb8", target, "\xff\xe0");
}

bool isNamed(const LoadedModule &module, std::string_view start) {
  return Path(module.path).filename().string().starts_with(start);
}

/// Writes a call of invivoSystemCall, in 6 bytes. Its address is kept within
/// reach, in the unused end of the module's ELF identification.
void writeSystemCall(Address at, const LoadedModule &module,
                     std::string_view after) {
  const Address slot = module.range.begin + EI_ABIVERSION;
  *pointerAt<Address>(slot) = addressOf(invivoSystemCall);
  // call *slot(%rip)
  writeCode(at, "\xff\x15", static_cast<std::int32_t>(slot - (at + 6)), after);
}

/// The vDSO reads pages of the kernel's that the image cannot hold.
void redirectVdso(const LoadedModule &vdso, const NativeSymbols &native) {
  for (const auto &[name, number] :
       {std::pair{"__vdso_clock_gettime", SYS_clock_gettime},
        {"__vdso_clock_getres", SYS_clock_getres},
        {"__vdso_gettimeofday", SYS_gettimeofday},
        {"__vdso_time", SYS_time},
        {"__vdso_getcpu", SYS_getcpu},
        {"__vdso_getrandom", SYS_getrandom}})
    if (const Address entry = native.definedIn(vdso, name)) {
      // mov $number, %eax; the call; ret
      writeCode(entry, "\xb8", std::int32_t{number}, "");
      writeSystemCall(entry + 5, vdso, "\xc3");
    }
}

/// A trap costs many times what serving the call does. The function is left
/// alone unless each of its calls has its own test of the result, so that no
/// jump leads between the two, and the word that a call pushes is free.
void avoidTraps(AddressRange function, const LoadedModule &module) {
  using namespace std::string_view_literals;
  // syscall; cmp $-4096, %rax or %eax; or $-4095, which tells the same.
  constexpr std::array patterns = {"\x0f\x05\x48\x3d\x00\xf0\xff\xff"sv,
                                   "\x0f\x05\x3d\x00\xf0\xff\xff"sv,
                                   "\x0f\x05\x48\x3d\x01\xf0\xff\xff"sv};
  const std::string_view code(pointerAt<char>(function.begin), function.size());
  std::vector<std::string_view> sites;
  for (std::size_t at = 0; at + 1 < code.size(); ++at) {
    // From -8(%rsp) to -1(%rsp).
    if (code[at] == '\x24' && (code[at + 1] & 0xf8) == 0xf8)
      return;
    if (!code.substr(at).starts_with("\x0f\x05"))
      continue;
    const auto *pattern = std::ranges::find_if(
        patterns, [&](auto one) { return code.substr(at).starts_with(one); });
    if (pattern == patterns.end())
      return;
    sites.push_back(code.substr(at, pattern->size()));
  }
  for (const std::string_view site : sites)
    writeSystemCall(addressOf(&site.front()), module,
                    "\x90\x90"sv.substr(0, site.size() - 6));
}

/// The targets of what look like direct calls. Other bytes can look so too.
std::set<Address> findCallees(AddressRange function,
                              const LoadedModule &module) {
  std::set<Address> callees;
  for (Address at = function.begin; at + 5 <= function.end; ++at) {
    std::int32_t distance = 0;
    std::memcpy(&distance, pointerAt(at + 1), sizeof distance);
    if (const Address target = at + 5 + distance;
        *pointerAt(at) == 0xe8 && module.range.contains(target))
      callees.insert(target);
  }
  return callees;
}

/// Only if none makes a system call, and they have just one callee in common.
void replaceCancellables(
    const std::map<std::string_view, AddressRange> &functions,
    const LoadedModule &module, const NativeSymbols &native) {
  std::map<Address, std::size_t> callers;
  for (const Hook &hook : cancellableHooks()) {
    const auto function = functions.find(hook.name);
    if (function == functions.end() || function->second.size() < jumpSize ||
        memmem(pointerAt(function->second.begin), function->second.size(),
               "\x0f\x05\x48\x3d", 4))
      return;
    for (const Address callee : findCallees(function->second, module))
      ++callers[callee];
  }
  // Stack protection can give them another.
  callers.erase(native.definedIn(module, "__stack_chk_fail"));
  std::erase_if(callers, [](const auto &entry) {
    return entry.second < cancellableHooks().size();
  });
  guestTestCancel = native.definedIn(module, "pthread_testcancel");
  if (callers.size() != 1 || guestTestCancel == 0)
    return;
  guestCancellableCall = callers.begin()->first;
  for (const Hook &hook : cancellableHooks())
    writeJump(functions.at(hook.name).begin, hook.function);
}

void patchCLibrary(const SymbolTable &table, const LoadedModule &module,
                   const NativeSymbols &native) {
  for (const Hook &hook : jumpHooks())
    if (const Address entry = native.definedIn(module, hook.name))
      writeJump(entry, hook.function);
  constexpr auto wrappers =
      std::to_array<std::string_view>({"read",
                                       "__read_nocancel",
                                       "write",
                                       "__write_nocancel",
                                       "pread64",
                                       "lseek64",
                                       "open64",
                                       "__open64_nocancel",
                                       "openat64",
                                       "close",
                                       "__close_nocancel",
                                       "fstat64",
                                       "fstatat64",
                                       "getrandom",
                                       "readv",
                                       "writev",
                                       "fcntl64",
                                       "ioctl",
                                       "poll",
                                       "epoll_ctl",
                                       "epoll_wait",
                                       "socket",
                                       "bind",
                                       "connect",
                                       "accept",
                                       "accept4",
                                       "shutdown",
                                       "getsockname",
                                       "getpeername",
                                       "getsockopt",
                                       "setsockopt",
                                       "send",
                                       "sendto",
                                       "sendmsg",
                                       "recv",
                                       "recvfrom",
                                       "recvmsg",
                                       "sendfile64"});
  std::map<std::string_view, AddressRange> functions;
  for (const ElfSymbol &symbol : table.symbols)
    if (std::ranges::count(wrappers, symbol.name) > 0)
      functions[symbol.name] = {module.base + symbol.offset,
                                module.base + symbol.offset + symbol.size};
  replaceCancellables(functions, module, native);
  for (const auto &[name, code] : functions)
    avoidTraps(code, module);
}

unsigned drawRandomNumber() {
  unsigned number = 0;
  callAsGuest(SYS_getrandom,
              {{static_cast<long>(addressOf(&number)), sizeof number}});
  return number;
}

Result<> redirectRuntime(const LoadedModule &runtime,
                         const NativeSymbols &native) {
  for (const Hook &hook : allocatorHooks()) {
    const Address entry = native.definedIn(runtime, hook.name);
    if (entry == 0)
      return fail("the image lacks the symbols of the capture runtime; "
                  "capture again");
    writeJump(entry, hook.function);
  }
  // Interface 1 lacks it.
  if (const Address entry = native.definedIn(runtime, poisonRequestHook().name))
    writeJump(entry, poisonRequestHook().function);
  // There is no collector to tell of a library that the guest loads.
  for (const char *name : {INVIVO_REGISTER_SYMBOL, INVIVO_UNREGISTER_SYMBOL})
    if (const Address entry = native.definedIn(runtime, name))
      *pointerAt(entry) = 0xc3; // ret
  return {};
}

/// A thread from before the capture stays in its native frames for good. Their
/// calls of the C library at least are checked as those of JIT code are.
void checkNativeCalls(const Snapshot &snapshot, const NativeSymbols &native) {
  std::vector<Hook> hooks;
  for (const std::span<const Hook> group :
       {memoryFunctionHooks(), stringFunctionHooks(), printHooks(),
        lockHooks()})
    for (const Hook &hook : group)
      if (const LoadedModule *module = native.moduleAt(*hook.original);
          module && isSystem(*module))
        hooks.push_back(hook);
  for (std::uint32_t i = 0; i < snapshot.modules.size(); ++i)
    if (std::ranges::count(snapshot.files, i, &LoadedFile::module) > 0)
      redirectImports(snapshot.modules[i], hooks, Imports::OnlyCalled);
}

} // namespace

Result<> patchNativeCode(const Image &image, const Snapshot &snapshot,
                         const NativeSymbols &native, const LinkedCode &code) {
  for (const Hook &hook : unwinderHooks())
    *hook.original = native.exported(hook.name);
  for (const LoadedModule &module : snapshot.modules) {
    if (module.role == LoadedModule::Role::Vdso)
      redirectVdso(module, native);
    if (module.role == LoadedModule::Role::Runtime)
      INVIVO_TRY(redirectRuntime(module, native));
    if (isNamed(module, "libc.so") || isNamed(module, "libc-2."))
      patchCLibrary(image.symbolTables[module.symbols], module, native);
    if (module.role != LoadedModule::Role::Vdso)
      redirectImports(module, unwinderHooks(), Imports::All);
    // It would ask the processor, which answers otherwise each time.
    if (const Address entry =
            native.definedIn(module, "_ZNSt13random_device9_M_getvalEv"))
      writeJump(entry, addressOf(drawRandomNumber));
  }

  if (!image.surroundingsOf(snapshot).activity.threads.empty())
    checkNativeCalls(snapshot, native);

  for (const LoadedFile &file : snapshot.files) {
    // A file of a newer build.
    if (file.slots == 0)
      continue;
    // Slots that were armed for the capture go too.
    std::memset(pointerAt(file.slots), 0,
                image.sourceFiles[file.source].nativeFunctions().size() *
                    sizeof(Address));
    *pointerAt(file.forwardingFlag) = 1;
  }
  for (const LinkedCode::Forward &forward : code.forwards)
    *pointerAt<Address>(forward.slot) = forward.target;
  for (const auto &[variable, bytes] : code.initialValues)
    std::memcpy(pointerAt(variable), pointerAt(bytes.begin), bytes.size());
  return {};
}

std::vector<AddressRange> replaceNewAndDelete(const Image &image,
                                              const Snapshot &snapshot,
                                              const NativeSymbols &native) {
  std::map<Address, Address> jumps;
  std::vector<AddressRange> operatorNew;
  for (const LoadedModule &module : snapshot.modules)
    for (const ElfSymbol &symbol : image.symbolTables[module.symbols].symbols) {
      if (!symbol.name.starts_with("_Zn") && !symbol.name.starts_with("_Zd"))
        continue;
      const auto hook =
          std::ranges::find_if(operatorHooks(), [&](const Hook &h) {
            return symbol.name == h.name;
          });
      if (hook == operatorHooks().end())
        continue;
      const Address entry = module.base + symbol.offset;
      // A short one is padded to the next function's alignment.
      if (!isNamed(module, "libstdc++.so") ||
          (symbol.size < jumpSize && entry % 16 != 0) ||
          jumps.try_emplace(entry, hook->function).first->second !=
              hook->function)
        return {};
      if (symbol.name.starts_with("_Zn"))
        operatorNew.push_back({entry, entry + symbol.size});
    }
  throwBadAlloc = native.exported("_ZSt17__throw_bad_allocv");
  for (const auto &[entry, target] : jumps)
    writeJump(entry, target);
  return operatorNew;
}

} // namespace invivo::sandbox
