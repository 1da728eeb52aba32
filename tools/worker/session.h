// A snapshot loaded into this process, with its code compiled and linked.
#pragma once

#include "tools/worker/protocol.h"
#include "tools/worker/stack_reader.h"

namespace invivo::worker {

class Session {
public:
  /// `request` and `image` outlive this.
  Session(const Request &request, const Image &image);

  Result<> start(Flavour flavour, Status &status);

  const sandbox::Execution &run(std::string_view input);
  /// With the arguments that the host gave.
  const sandbox::Execution &runUnchanged();
  /// The input that stands for the captured call.
  std::string seed() const { return encodeInput(request.captured); }

  void clearCounters();
  /// For Flavour::Lines. Adds the library's lines: those whose flags are set,
  /// or else all of them.
  void addLines(bool onlyReached, Lines &lines) const;

  /// Whether metered code records the null arguments of a JIT frame's function.
  bool notesArguments(const Frame &frame) const;
  /// Whether it got one that it did not get in the unchanged run.
  bool gotNewNull(const Frame &frame) const;

  const Request &request;
  const Image &image;
  const Snapshot &snapshot;
  const Surroundings &surroundings;
  const DefinedFunction &point;
  const LibraryScope library;
  sandbox::Sandbox sandbox;
  std::vector<CompiledFile> files;
  LinkedFiles linked;
  Symbolizer symbolizer{files, linked.text};
  StackReader stacks{image,   snapshot,   sandbox.nativeSymbols(),
                     library, symbolizer, linked.code};

private:
  /// A file and a position in its CompiledFile::withNullArguments.
  std::optional<std::pair<std::size_t, std::size_t>>
  findNullArguments(const Frame &frame) const;

  /// For each file, as the first unchanged run left them.
  std::vector<std::string> capturedNulls;
  std::vector<FieldValue> values;
};

} // namespace invivo::worker
