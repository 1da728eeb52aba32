// Red zones after globals.
#pragma once

#include <cstdint>

namespace llvm {
class Constant;
class GlobalVariable;
} // namespace llvm

namespace invivo {

struct PaddedGlobal {
  llvm::GlobalVariable *global = nullptr;
  std::uint64_t size = 0;
  std::uint64_t padding = 0;
};

/// Replaces a definition by a longer one, unless the program may rely on its
/// layout or another definition may take its place: then `padding` is 0.
PaddedGlobal padGlobal(llvm::GlobalVariable &global);

/// In the last word of a global that padGlobal has padded.
void storeInPadding(llvm::GlobalVariable &padded, llvm::Constant &pointer);

} // namespace invivo
