// What one snapshot still has of the code that it was captured with.
#pragma once

#include "tools/engine/new_code/comparison.h"

namespace invivo::new_code {

const Binding *findBinding(const LoadedFile &file, const std::string &name);

class CapturedState {
public:
  /// Both outlive this.
  CapturedState(const BuildComparison &comparison, const Snapshot &snapshot);

  /// Whether a pointer that the program can still read leads to it.
  bool holds(const Binding &binding) const;
  /// Whether the process has yet to change the file's variable.
  bool hasInitialValue(const LoadedFile &file, const Binding &binding,
                       const Symbol &symbol) const;

  const Image &image;
  const Snapshot &snapshot;
  /// These two are by index among the image's source files, for those that have
  /// changed. The functions on the captured stack:
  std::map<std::uint32_t, Names> live;
  /// With those that they call without a test of the slot. An execution can
  /// still run the old machine code of these.
  std::map<std::uint32_t, Names> stale;

private:
  std::set<Address> findPointers() const;

  const BuildComparison &comparison;
  /// Into programs and libraries. Most edits never need them.
  mutable std::optional<std::set<Address>> pointers;
};

} // namespace invivo::new_code
