// Lets both unwinders in the process walk a guest's stack.
//
// An unwinder finds each frame's caller through a table for that frame's code.
// Ours makes the backtraces for reports. The guest has its own, captured with
// the rest of its memory, which carries its exceptions. Each knows only the
// code that its own loader has mapped, so each is told of the rest:
//
//  - Ours gets the tables of the captured modules and of the JIT's code.
//  - The guest's gets those of the JIT's code, of our hooks, and of the frame
//    in switch.S that stands between the point and the host. That last table
//    lets an exception go on to the host's handlers. Ours lacks it, so that a
//    backtrace ends at the point.
//
// The guest's is told by calling its own __register_frame. That happens before
// its memory is sealed, so every execution starts with the tables in place.
#include "sandbox/guest/control.h"
#include "sandbox/sandbox.h"

extern "C" void registerFrame(void *table) asm("__register_frame");
/// From the linker. Its second word is the distance to our .eh_frame.
extern "C" const std::int32_t unwindIndex[] asm("__GNU_EH_FRAME_HDR");

namespace invivo::sandbox {

Result<> Sandbox::registerUnwindTables() {
  std::vector<Address> tables = code.unwindTables;
  for (const Address table : tables)
    registerFrame(pointerAt(table));
  tables.push_back(escapeUnwindTable());
  // The guest's exceptions can pass through our hooks.
  tables.push_back(addressOf(&unwindIndex[1]) + unwindIndex[1]);

  int &guestsErrno = *pointerAt<int>(snapshot.process.errnoAddress);
  const int capturedErrno = guestsErrno;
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
            tables, [&](Address table) { return enter(add, table, 0); }) ||
        !enter(find, 1, scratch))
      return fail("the unwinder in '{}' does not run in this snapshot, as when "
                  "another thread was using it; capture again",
                  module.path);
  }
  guestsErrno = capturedErrno;
  return {};
}

} // namespace invivo::sandbox
