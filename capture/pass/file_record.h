// All that the plugin adds to one file, in two steps around the optimiser.
#pragma once

#include "capture/pass/address_rows.h"
#include "capture/pass/frontend.h"

namespace invivo {

class FileRecord {
public:
  /// Whether the module is for our target and has no record yet.
  static bool appliesTo(const llvm::Module &module);

  /// Saves the bitcode as clang made it, and adds the early entry checks.
  FileRecord(llvm::Module &module, FrontendNotes frontendNotes);

  void unpin() { rows.unpin(); }

  /// Adds the late entry checks, the FileTable and its registration.
  void finish();

private:
  void addCheck(std::size_t index, DefinedFunction::Check kind);
  llvm::GlobalVariable *createTable();

  llvm::Module &module;
  FrontendNotes notes;
  std::string bitcode;
  std::string path;
  AddressRows rows;
  std::vector<DefinedFunction> functions;
  std::vector<llvm::WeakTrackingVH> bodies;
  llvm::GlobalVariable *slots = nullptr;
  llvm::GlobalVariable *control = nullptr;
};

} // namespace invivo
