#include "sandbox/sandbox.h"

#include "capture/image/queries/stdio_stream.h"
#include "capture/objects/file_table.h"
#include "sandbox/checks/comparisons.h"
#include "sandbox/checks/containers.h"
#include "sandbox/checks/waypoint_records.h"
#include "sandbox/coverage/feedback.h"
#include "sandbox/guest/control.h"
#include "sandbox/guest/variations.h"
#include "sandbox/kernel/files/mappings.h"
#include "sandbox/kernel/signals.h"
#include "sandbox/kernel/stacks.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/loading/arguments.h"
#include "sandbox/loading/native_patches.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/fake_stack.h"
#include "sandbox/memory/invented.h"
#include "sandbox/memory/native_traps.h"
#include "sandbox/memory/shadow.h"
#include "sandbox/memory/thread_locals.h"

#include <asm/hwcap2.h>
#include <gsl/util>
#include <sys/auxv.h>

namespace invivo::sandbox {
namespace {

/// Offsets from a null pointer: their accesses should fault, not their checks.
constexpr AddressRange nearNull = {0, 4 * megabyte};

const bool canSwitchThreadPointer = getauxval(AT_HWCAP2) & HWCAP2_FSGSBASE;

tl::unexpected<Error> noAddressSpace() {
  return fail("cannot reserve address space for the memory checks; remove any "
              "limit set by ulimit -v, and raise that of ulimit -d");
}

auto libcHookGroups() {
  return std::array{memoryFunctionHooks(), stringFunctionHooks(),
                    printHooks(),          scanHooks(),
                    streamHooks(),         controlHooks(),
                    describedHooks(),      lockHooks()};
}

long doNothing() { return 0; }

} // namespace

Sandbox::Sandbox(const Image &image, const Snapshot &snapshot)
    : image(image), snapshot(snapshot), native(image, snapshot),
      memory(snapshot, image.readWord(snapshot, native.exported("__curbrk"))) {}

Result<bool> Sandbox::reserveAddresses() {
  if (!canSwitchThreadPointer)
    return fail("this machine does not allow the FSGSBASE instructions; invivo "
                "needs them, and Linux 5.11 or later");
  const AddressRange ours = {codeArea.begin, largeBlockArea.end};
  for (const AddressRange range : memory.ranges())
    if (range.overlaps(shadowRange) ||
        (range.overlaps(ours) && range.begin != breakArea.begin))
      return fail("the host has memory at {:#x}, where invivo keeps its own; "
                  "capture a host that does not choose its addresses, built "
                  "as a position-independent executable",
                  range.begin);
  if (reserveShadow() == EEXIST)
    return false;
  if (reserveShadow() != 0 || !reserveMappedArea() || !reserveFileData() ||
      !reserveFakeStack())
    return noAddressSpace();
  return memory.reserve();
}

SandboxSymbols Sandbox::symbols() {
  SandboxSymbols symbols{.codeBase = codeArea.begin};
  const auto add = [&](std::span<const Hook> hooks) {
    for (const Hook &hook : hooks)
      symbols.byName[hook.name] = hook.function;
  };
  std::ranges::for_each(libcHookGroups(), add);
  std::ranges::for_each(std::array{allocatorHooks(), sanitizerHooks(),
                                   fakeStackHooks(), comparisonHooks(),
                                   waypointHooks(), typedLoadHooks(),
                                   undefinedHooks(), containerHooks()},
                        add);
  symbols.byName[imports::enteredFiles] = addressOf(enteredFiles.data());
  for (const char *name : ignoredSanitizerCalls)
    symbols.byName.try_emplace(name, addressOf(doNothing));
  return symbols;
}

Result<> Sandbox::poisonMemory() {
  if (!heap.initialize(snapshot.heapRegions, snapshot.heapBlocks))
    return noAddressSpace();

  globals = code.globals;
  for (const LoadedFile &file : snapshot.files)
    for (const Binding &binding : file.bindings)
      // Another definition, or a copy of this one, has no padding of ours.
      if (binding.size + binding.padding > 0 && !binding.isOverridden()) {
        globals.push_back({binding.linkageName, binding.address, binding.size,
                           binding.padding, false,
                           binding.kind == Binding::Kind::ThreadLocal});
        if (globals.back().isThreadLocal && binding.padding > 0)
          threadLocals.push_back(
              {binding.address, binding.address + binding.size});
      }
  std::ranges::sort(threadLocals, {}, &AddressRange::begin);
  paddedThreadLocals = threadLocals;
  for (const LinkedCode::Global &global : globals) {
    const Address end = global.address + global.size;
    poison({end, alignDown(end + global.padding, shadowGranule)},
           Poison::GlobalPadding);
    if (global.size > 0)
      globalRanges.push_back({global.address, end});
    if (global.isWritable)
      initialValues.emplace_back(
          global.address,
          std::string(pointerAt<char>(global.address), global.size));
  }
  std::ranges::sort(globalRanges, {}, &AddressRange::end);
  guestGlobals = globalRanges;
  poisonAsHostDid();
  return {};
}

/// Only within blocks and globals. Elsewhere the memory may have been put to
/// another use, which the runtime does not see.
void Sandbox::poisonAsHostDid() {
  for (const AddressRange range : image.surroundingsOf(snapshot).poisoned) {
    const HeapBlock *block = snapshot.liveBlockAt(range.begin);
    const auto global = std::ranges::upper_bound(globalRanges, range.begin, {},
                                                 &AddressRange::end);
    Address end = 0;
    if (block)
      end = block->address + block->size;
    else if (global != globalRanges.end() && global->contains(range.begin))
      end = global->end;
    if (range.begin < end && !guestStack.contains(range.begin))
      poisonByHand({range.begin, std::min(range.end, end)});
  }
}

bool Sandbox::enter(Address function, std::uint64_t first,
                    std::uint64_t second) {
  beginExecution();
  return callNext(function, first, second);
}

bool Sandbox::callNext(Address function, std::uint64_t first,
                       std::uint64_t second) {
  registers = snapshot.registers;
  registers.arguments = {first, second};
  registers.rsp -= pageSize;
  continueExecution(registers, function);
  return execution.ending == Ending::Returned;
}

bool Sandbox::beginCalls(bool makesCapturedCall) {
  restore();
  beginExecution();
  if (makesCapturedCall) {
    const std::uint64_t given =
        std::exchange(timeoutMicroseconds, wholeTimeout);
    continueExecution(snapshot.registers, code.entry);
    timeoutMicroseconds = given;
  }
  continuation.isSynthesized = true;
  return execution.ending == Ending::Returned;
}

Result<> Sandbox::runInitialisers() {
  constexpr std::uint64_t patienceMicroseconds = 10'000'000;
  timeoutMicroseconds = patienceMicroseconds;
  for (const Address function : code.initialisers)
    if (!enter(function, 0, 0))
      return fail("a variable that the new code adds cannot be initialised in "
                  "the captured state; capture again");
  return {};
}

Result<> Sandbox::start(const LinkedCode &linked, const Limits &limits) {
  code = linked;
  if (code.keyGroups.size() > enteredGroups.size())
    return fail(
        "the domains times the functions are more than the limit of {}; "
        "give fewer to --waypoints",
        enteredGroups.size());
  capturedThreadPointer = snapshot.registers.fsBase;
  errnoOffset = static_cast<std::int64_t>(snapshot.process.errnoAddress -
                                          capturedThreadPointer);
  guestTlsLookup = native.exported("__tls_get_addr");
  standardInput = native.exported(standardInputSymbol);
  guestStack = memory.stack();
  entryStackPointer = snapshot.registers.rsp;
  continuation.hostReturn = image.readWord(snapshot, entryStackPointer);
  for (const std::span<const Hook> hooks : libcHookGroups())
    for (const Hook &hook : hooks)
      *hook.original = native.exported(hook.name);

  INVIVO_TRY(memory.load(image, {nearNull, code.range, ownCodeAndTables()}));
  fileContents = bootKernel(image, snapshot, memory.breakRoom());
  INVIVO_TRY(patchNativeCode(image, snapshot, native, code));
  heap.operatorNew = operatorNew = replaceNewAndDelete(image, snapshot, native);
  memory.protectCode();
  INVIVO_TRY(poisonMemory());
  if (!installSignalHandlers())
    return fail("this kernel has no Syscall User Dispatch; invivo needs Linux "
                "5.11 or later, with no sandbox that hides it");
  // The user's limits are not for our own set-up.
  timeoutMicroseconds = heap.limit = 1ULL << 32;
  INVIVO_TRY(registerUnwindTables());
  INVIVO_TRY(runInitialisers());
  heap.keepCurrentBlocks();
  heap.limit = limits.memoryMegabytes * megabyte;
  heap.returnsNullOverLimit = limits.returnsNull;
  timeoutMicroseconds = wholeTimeout =
      static_cast<std::uint64_t>(limits.timeoutSeconds * 1e6);
  return memory.seal();
}

void Sandbox::setUntil(const Until &until) {
  continuation.goesOn = until.goesOn;
  continuation.allowance = until.steps == 0
                               ? Continuation::unbounded
                               : static_cast<std::int64_t>(until.steps);
}

void Sandbox::weighStepsByTime() { continuation.weighsByTime = true; }

void Sandbox::boundCall(std::uint64_t steps) {
  continuation.callAllowance =
      steps == 0 ? Continuation::unbounded : static_cast<std::int64_t>(steps);
}

void Sandbox::restore(const Checkpoint *next) {
  const bool mapsAnew = journal.isSurrendered({0, UINT64_MAX});
  journal.restore();
  if (mapsAnew)
    nativeTraps.replant();
  guestStack = hasSpareStack ? memory.openSpareStack() : memory.stack();
  heap.reset();
  const Checkpoint *last = std::exchange(resumed, next);
  resetKernel(next && next->sharesMappings(last));
  resetFakeStack();
  invented.reset();
  for (const auto &[address, bytes] : initialValues)
    bytes.copy(pointerAt<char>(address), bytes.size());
  for (const auto &[address, word] : replacedWords)
    *pointerAt<std::uint64_t>(address) = word;
  forgetContainers();
  tracingGate.fresh =
      traps.variation.subject == Variation::Subject::Fill ? 0xff : 0;
  variations.begin();
}

bool Sandbox::setArguments(const Layout &layout,
                           const std::vector<FieldValue> &values) {
  registers = snapshot.registers;
  fieldAddresses.clear();
  for (std::size_t i = 0; i < layout.size(); ++i) {
    // A checkpoint has its command line already.
    const auto placed =
        resumed && layout[i].kind == Field::Kind::CommandLine
            ? 0
            : setArgument(layout[i], values[i], registers, standardInput);
    if (!placed) {
      execution.ending = Ending::Abandoned;
      return false;
    }
    fieldAddresses.push_back(*placed);
  }
  return true;
}

const Execution &Sandbox::run(const Layout &layout,
                              const std::vector<FieldValue> &values) {
  const Checkpoint *checkpoint = findCheckpoint(layout, values);
  restore(checkpoint);
  pieceAddresses.clear();
  pieceResults.clear();
  const bool goesOn = continuation.goesOn;
  const auto keepUntil = gsl::finally([&] { continuation.goesOn = goesOn; });
  for (std::size_t i = 0; i < layout.size(); ++i)
    continuation.goesOn &= !values[i].endsAtReturn(layout[i]);
  if (checkpoint) {
    runFrom(*checkpoint, layout, values);
  } else if (const auto pieces = piecesOf(layout, values); !pieces.empty()) {
    runInPieces(layout, values, pieces);
  } else if (setArguments(layout, values)) {
    poison(forbidden, Poison::ByHand);
    if (noted.size() > 0)
      heap.argumentRange = noted;
    runGuest(registers, code.entry);
  }
  return execution;
}

std::optional<std::uint64_t>
Sandbox::call(Address function, std::uint64_t first, std::uint64_t second) {
  restore();
  const bool goesOn = std::exchange(continuation.goesOn, false);
  const bool hasReturned = enter(function, first, second);
  continuation.goesOn = goesOn;
  return hasReturned ? std::optional(continuation.result) : std::nullopt;
}

std::uint64_t Sandbox::countStackBytes() {
  const std::span bytes(pointerAt(guestStack.begin), guestStack.size());
  return bytes.end() - std::ranges::find_if(bytes, std::identity());
}

Diagnosis Sandbox::diagnose() const {
  return sandbox::diagnose(execution.fault, code, globals);
}

const Field *Sandbox::fieldAt(const Layout &layout, Address address) const {
  if (std::ranges::count(pieceAddresses, address) > 0)
    return &layout.front();
  const auto found = std::ranges::find(fieldAddresses, address);
  return found == fieldAddresses.end()
             ? nullptr
             : &layout.at(found - fieldAddresses.begin());
}

} // namespace invivo::sandbox
