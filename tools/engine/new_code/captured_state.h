// What one snapshot still has of the code that it was captured with.
#pragma once

#include "tools/engine/new_code/comparison.h"

namespace invivo::new_code {

class CapturedState {
public:
  /// Both outlive this.
  CapturedState(const BuildComparison &comparison, const Snapshot &snapshot);

  /// Whether a pointer that the program can still read leads to it.
  bool holds(const Binding &binding) const;
  /// Whether the variable still has its initial value.
  bool hasInitialValue(const LoadedFile &file, const Binding &binding,
                       const Symbol &symbol) const;

  const Image &image;
  const Snapshot &snapshot;
  /// These two are by index among the image's source files, for those that have
  /// changed. The functions on the captured stack:
  std::map<std::uint32_t, Names> live;
  /// Those, and what they call without testing its slot. An execution can still
  /// run the old machine code of these.
  std::map<std::uint32_t, Names> stale;

private:
  std::set<Address> findPointers() const;

  const BuildComparison &comparison;
  /// The state's pointers into programs and libraries. Found on demand, as most
  /// edits never need them.
  mutable std::optional<std::set<Address>> pointers;
};

} // namespace invivo::new_code
