// Red zones around globals.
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

/// Puts a variable that is all padding in front of an array or struct, as the
/// one before it may be of a file without red zones. Null if that is not done.
PaddedGlobal addGuard(const PaddedGlobal &padded);

/// Keeps the two together in an object whose variables have a section each.
void shareSection(llvm::GlobalVariable &guard, llvm::GlobalVariable &global);

/// In the last word of a global that padGlobal has padded.
void storeInPadding(llvm::GlobalVariable &padded, llvm::Constant &pointer);

} // namespace invivo
