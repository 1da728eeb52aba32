// The counters that the fuzzer scans and clears after each execution. Those of
// quick code are many and mostly never reached, so they are left out; when such
// a file does run, its flags are moved into a small array that is scanned.
#pragma once

#include "jit/code/linked_code.h"

#include <array>

namespace invivo::sandbox {

/// For imports::enteredFiles.
inline constinit std::array<std::uint8_t, 1 << 15> enteredFiles{};

class Feedback {
public:
  Feedback() = default;
  /// `code` outlives this.
  Feedback(const LinkedCode &code, std::size_t entryFile);

  /// Of edges, which tell the path.
  const std::vector<AddressRange> &counters() const { return ranges; }
  /// Those, and then the flags of the reads of tables.
  const std::vector<AddressRange> &all() const { return withTables; }

  /// Further flags, which are no edges.
  void add(AddressRange flags) { withTables.push_back(flags); }

  /// After an execution. Returns the files whose quick code it ran.
  const std::vector<std::size_t> &collect();

private:
  const LinkedCode *code = nullptr;
  std::vector<AddressRange> ranges;
  std::vector<AddressRange> withTables;
  std::vector<std::uint8_t> shared;
  /// For each file, where its flags start in `shared`, going round.
  std::vector<std::size_t> starts;
  std::vector<std::size_t> entered;
};

} // namespace invivo::sandbox
