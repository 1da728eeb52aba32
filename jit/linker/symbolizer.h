// Source positions of JIT code.
#pragma once

#include "capture/image/snapshot.h"
#include "jit/code/compiled_file.h"

#include <memory>

namespace invivo {

struct SourceFrame : StackFrame {
  /// Where the function's definition starts.
  std::uint32_t functionLine = 0;
};

class Symbolizer {
public:
  /// Both outlive this. `text` is where each file's code was placed.
  Symbolizer(const std::vector<CompiledFile> &files,
             const std::vector<AddressRange> &text);
  ~Symbolizer();

  /// The innermost inlined frame first. Empty if the address is not JIT code.
  const std::vector<SourceFrame> &symbolize(Address address);

private:
  struct DebugInfo;

  const std::vector<CompiledFile> &files;
  const std::vector<AddressRange> &text;
  std::map<std::size_t, std::unique_ptr<DebugInfo>> opened;
  std::map<Address, std::vector<SourceFrame>> known;
};

} // namespace invivo
