// Compiled files, kept between runs under the hash of all that made them. Any
// number of processes can share it, and a damaged entry counts as missing.
#pragma once

#include "jit/code/compiled_file.h"
#include "typesys/support/files.h"

#include <optional>

namespace invivo {

class ObjectCache {
public:
  /// The user's, or `fallback` where that folder cannot be had.
  static Result<ObjectCache> open(const Path &fallback);

  /// `recipe` covers all that compileFile reads.
  std::optional<CompiledFile> load(std::string_view recipe) const;
  /// Waits until no other thread or process has the claim, so that those which
  /// start together share the work. Closing the result gives it up.
  FileDescriptor claim(std::string_view recipe) const;
  /// With the claim held. A full disk only means compiling again.
  void store(std::string_view recipe, const CompiledFile &file) const;
  /// Drops the entries that were last used longest ago, down to the limit.
  void trim() const;

private:
  Path pathOf(std::string_view recipe) const;

  Path folder;
  std::uint64_t limit = 0;
  /// Stands for this build of invivo and its LLVM.
  std::string compiler;
};

} // namespace invivo
