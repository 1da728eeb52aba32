// From the addresses of a trace to frames, and whose code each one is.
#pragma once

#include "capture/collector/code/library_scope.h"
#include "jit/linker/link.h"
#include "jit/linker/symbolizer.h"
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
  /// The file with its code; null for a native frame.
  const CompiledFile *compiled = nullptr;
};

using Stack = std::span<const Frame *const>;

class StackReader {
public:
  /// All outlive this.
  StackReader(const Image &image, const Snapshot &snapshot,
              const NativeSymbols &native, const LibraryScope &library,
              Symbolizer &symbolizer, const std::vector<CompiledFile> &files,
              const LinkedFiles &linked)
      : image(image), snapshot(snapshot), native(native), library(library),
        symbolizer(symbolizer), files(files), linked(linked) {}

  /// Innermost first. Without the sandbox's own frames, and the native ones
  /// that only forward.
  std::vector<const Frame *> read(const sandbox::Trace &trace);

  /// The stack slot of the return address by which the innermost library frames
  /// return to the host. 0 if the host's code is innermost, or is not on the
  /// stack.
  Address findWayOut(const sandbox::Trace &trace);
  /// The same slot for innermost frames of code without bitcode.
  Address findWayOutOfNative(const sandbox::Trace &trace);
  /// The outermost one of those that are inlined there; null for none.
  const Frame *frameAt(Address address) {
    const std::vector<Frame> &frames = framesAt(address);
    return frames.empty() ? nullptr : &frames.back();
  }
  /// False for a frame of a library without bitcode, which only works for its
  /// caller.
  bool isHostsOwn(const Frame &frame) const;

  /// A copy that lives as long as this.
  const Frame *keep(Frame frame) {
    return &kept.emplace_back(std::move(frame));
  }

private:
  const std::vector<Frame> &framesAt(Address address);
  Frame describeNative(Address address, const LoadedModule &module) const;

  const Image &image;
  const Snapshot &snapshot;
  const NativeSymbols &native;
  const LibraryScope &library;
  Symbolizer &symbolizer;
  const std::vector<CompiledFile> &files;
  const LinkedFiles &linked;
  /// A cache, since most crashes are repeats.
  std::map<Address, std::vector<Frame>> known;
  std::set<std::pair<Address, Address>> forwards;
  std::deque<Frame> kept;
};

} // namespace invivo::worker
