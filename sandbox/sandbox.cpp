#include "sandbox/sandbox.h"

#include "capture/image/snapshot_call.h"
#include "sandbox/checks/hooks.h"
#include "sandbox/checks/shadow.h"
#include "sandbox/fuzzer_bridge.h"
#include "sandbox/guest/signals.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/memory/address_space.h"

#include <asm/hwcap2.h>
#include <sys/auxv.h>
#include <sys/syscall.h>

#include <cstring>

extern "C" void registerFrame(void *table) asm("__register_frame");

namespace invivo::sandbox {
namespace {

/// Offsets from a null pointer: their accesses should fault, not their checks.
constexpr AddressRange nearNull = {0, 4 * megabyte};

const bool canSwitchThreadPointer = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;

tl::unexpected<Error> noAddressSpace() {
  return fail("cannot reserve address space for the memory checks; remove any "
              "limit set by ulimit -v, and set vm.overcommit_memory to 0 or 1");
}

template <class T>
void writeCode(Address address, std::string_view before, T operand,
               std::string_view after) {
  auto *at = static_cast<char *>(
      mempcpy(pointerAt(address), before.data(), before.size()));
  after.copy(static_cast<char *>(mempcpy(at, &operand, sizeof operand)),
             after.size());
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
    if (const Address entry = native.definedIn(vdso, name))
      // mov $number, %eax; syscall; ret
      writeCode(entry, "\xb8", std::int32_t{number}, "\x0f\x05\xc3");
}

} // namespace

Sandbox::Sandbox(const Image &image, const Snapshot &snapshot)
    : image(image), snapshot(snapshot), native(image, snapshot),
      memory(snapshot) {}

Result<bool> Sandbox::reserveAddresses() {
  if (!canSwitchThreadPointer)
    return fail("this machine does not allow the FSGSBASE instructions; invivo "
                "needs them, and Linux 5.11 or later");
  const AddressRange ours = {codeArea.begin, largeBlockArea.end};
  for (const AddressRange range : memory.ranges())
    if (range.overlaps(shadowRange) || range.overlaps(ours))
      return fail("the host has memory at {:#x}, where invivo keeps its own; "
                  "capture a host that does not choose its addresses, built "
                  "as a position-independent executable",
                  range.begin);
  if (!reserveShadow())
    return noAddressSpace();
  return memory.reserve();
}

SandboxSymbols Sandbox::symbols() {
  SandboxSymbols symbols{.codeBase = codeArea.begin};
  for (const auto hooks :
       {allocatorHooks(), sanitizerHooks(), libcHooks(), fuzzerHooks()})
    for (const Hook &hook : hooks)
      symbols.byName[hook.name] = hook.function;
  return symbols;
}

Result<> Sandbox::redirectNativeCode() {
  for (const LoadedModule &module : snapshot.modules) {
    if (module.role == LoadedModule::Role::Vdso)
      redirectVdso(module, native);
    if (module.role != LoadedModule::Role::Runtime)
      continue;
    for (const Hook &hook : allocatorHooks()) {
      const Address entry = native.definedIn(module, hook.name);
      if (entry == 0)
        return fail("the image lacks the symbols of the capture runtime; "
                    "capture again");
      // movabs $hook, %rax; jmp *%rax
      writeCode(entry, "\x48\xb8", hook.function, "\xff\xe0");
    }
  }
  for (const Hook &hook : libcHooks())
    if (hook.original)
      *hook.original = native.exported(hook.name);

  for (const LoadedFile &file : snapshot.files) {
    // Slots that were armed for the capture go too.
    std::memset(pointerAt(file.slots), 0,
                image.sourceFiles[file.source].functions.size() *
                    sizeof(Address));
    *pointerAt(file.forwardingFlag) = 1;
  }
  for (const LinkedCode::Forward &forward : code.forwards)
    *pointerAt<Address>(forward.slot) = forward.target;
  return {};
}

Result<> Sandbox::poisonMemory() {
  std::vector<AddressRange> checked = memory.ranges();
  checked.insert(checked.end(), {nearNull, code.range});
  if (!std::ranges::all_of(checked, enableShadow) ||
      !heap.initialize(snapshot.heapRegions, snapshot.heapBlocks))
    return noAddressSpace();

  globals = code.globals;
  for (const LoadedFile &file : snapshot.files)
    for (const Binding &binding : file.bindings)
      // Another definition, or a copy of this one, has no padding of ours.
      if (binding.size > 0 && !binding.isOverridden())
        globals.push_back({binding.linkageName, binding.address, binding.size,
                           binding.padding});
  for (const LinkedCode::Global &global : globals) {
    const Address end = global.address + global.size;
    poison({end, end + global.padding}, Poison::GlobalPadding);
    if (global.isWritable)
      initialValues.emplace_back(
          global.address,
          std::string(pointerAt<char>(global.address), global.size));
  }
  return {};
}

/// Our unwinder makes the reports, and the guest's carries its exceptions.
Result<> Sandbox::registerUnwindTables() {
  std::vector<Address> tables = code.unwindTables;
  for (const Address table : tables)
    registerFrame(pointerAt(table));
  tables.push_back(escapeUnwindTable());

  const auto call = [&](Address function, Address first, Address second) {
    registers = snapshot.registers;
    registers.arguments = {first, second};
    registers.rsp -= pageSize;
    runGuest(registers, function);
    return execution.ending == Ending::Returned;
  };
  const int capturedErrno = *pointerAt<int>(guestErrno);
  for (const LoadedModule &module : snapshot.modules) {
    if (const auto offset = image.symbolTables[module.symbols].unwindOffset)
      registerFrame(pointerAt(module.base + offset));
    // A program can have an unwinder of its own, beside libgcc_s.
    const Address add = native.definedIn(module, "__register_frame");
    const Address find = native.definedIn(module, "_Unwind_Find_FDE");
    if (add == 0 || find == 0)
      continue;
    // The first search sorts the tables, which no execution should repeat.
    const Address scratch = alignDown(snapshot.registers.rsp - 256, 16);
    if (!std::ranges::all_of(
            tables, [&](Address table) { return call(add, table, 0); }) ||
        !call(find, 1, scratch))
      return fail("the unwinder in '{}' does not run in this snapshot, as when "
                  "another thread was using it; capture again",
                  module.path);
  }
  *pointerAt<int>(guestErrno) = capturedErrno;
  return {};
}

Result<> Sandbox::start(const LinkedCode &linked, const Limits &limits) {
  code = linked;
  const ProcessState &process = snapshot.process;
  identity = {process.processId,       process.threadId,
              process.userId,          process.groupId,
              process.realNanoseconds, process.monotonicNanoseconds,
              &process.signals};
  guestErrno = process.errnoAddress;
  guestStack = memory.stack();
  guestStackTop = snapshot.mappingAt(guestStack.end)->range.end;

  INVIVO_TRY(memory.load(image));
  INVIVO_TRY(redirectNativeCode());
  memory.protectCode();
  INVIVO_TRY(poisonMemory());
  if (!installSignalHandlers())
    return fail("this kernel has no Syscall User Dispatch; invivo needs Linux "
                "5.11 or later, with no sandbox that hides it");
  // The user's limits are not for our own set-up.
  timeoutMicroseconds = heap.limit = 1ULL << 32;
  INVIVO_TRY(registerUnwindTables());
  heap.keepCurrentBlocks();
  heap.limit = limits.memoryMegabytes * megabyte;
  timeoutMicroseconds = static_cast<std::uint64_t>(limits.timeoutSeconds * 1e6);
  return memory.seal();
}

void Sandbox::restore() {
  // A throw from native code to native code can skip checked frames even in an
  // execution that returns.
  clearStackBelow(guestStack.end);
  journal.restore();
  heap.reset();
  resetKernel();
  for (const auto &[address, bytes] : initialValues)
    bytes.copy(pointerAt<char>(address), bytes.size());
}

bool Sandbox::setArgument(const Field &field, const FieldValue &value) {
  const auto set = [&](Location location, std::uint64_t word) {
    if (location.kind == Location::Kind::Register)
      registers.arguments.at(location.index) = word;
    else if (location.kind == Location::Kind::Stack)
      *pointerAt<std::uint64_t>(stackArgumentAddress(registers.rsp, location)) =
          word;
  };
  const bool isString = field.kind == Field::Kind::String;
  const Address address =
      heap.allocateArgument(value.size + (isString ? 1 : 0));
  if (address == 0)
    return false;
  char *bytes = pointerAt<char>(address);
  std::fill(bytes + value.bytes.copy(bytes, value.size), bytes + value.size,
            FieldValue::filler);
  if (isString)
    bytes[value.size] = 0;
  set(field.pointer, address);
  set(field.length, value.size);
  fieldAddresses.push_back(address);
  return true;
}

const Execution &Sandbox::run(const Layout &layout,
                              const std::vector<FieldValue> &values) {
  restore();
  registers = snapshot.registers;
  fieldAddresses.clear();
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (!setArgument(layout[i], values[i])) {
      execution.ending = Ending::Abandoned;
      return execution;
    }
  runGuest(registers, code.entry);
  return execution;
}

Diagnosis Sandbox::diagnose() const {
  return sandbox::diagnose(execution.fault, code, globals);
}

const Field *Sandbox::fieldAt(const Layout &layout, Address address) const {
  const auto found = std::ranges::find(fieldAddresses, address);
  return found == fieldAddresses.end()
             ? nullptr
             : &layout.at(found - fieldAddresses.begin());
}

} // namespace invivo::sandbox
