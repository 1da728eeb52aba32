// From the addresses of a trace to frames, and whose code each one is.
#pragma once

#include "capture/image/library_scope.h"
#include "jit/link.h"
#include "jit/symbolizer.h"
#include "sandbox/sandbox.h"

namespace invivo::worker {

struct Frame : SourceFrame {
  enum class Owner : std::uint8_t {
    /// The C and C++ libraries, which fail on their caller's behalf.
    System,
    Library,
    /// All the rest, with bitcode or without.
    Host,
  };
  Owner owner = Owner::System;
  bool isNative = false;
};

class StackReader {
public:
  /// All outlive this.
  StackReader(const Image &image, const Snapshot &snapshot,
              const NativeSymbols &native, const LibraryScope &library,
              Symbolizer &symbolizer, const LinkedCode &code)
      : image(image), snapshot(snapshot), native(native), library(library),
        symbolizer(symbolizer), code(code) {}

  /// Innermost first. Without the sandbox's own frames, and the native ones
  /// that only forward.
  std::vector<const Frame *> read(const sandbox::Trace &trace);

private:
  const std::vector<Frame> &framesAt(Address address);
  Frame describeNative(Address address, const LoadedModule &module) const;

  const Image &image;
  const Snapshot &snapshot;
  const NativeSymbols &native;
  const LibraryScope &library;
  Symbolizer &symbolizer;
  const LinkedCode &code;
  /// Most crashes are repeats.
  std::map<Address, std::vector<Frame>> known;
  std::set<std::pair<Address, Address>> forwards;
};

} // namespace invivo::worker
