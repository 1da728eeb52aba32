// A snapshot loaded into this process, with its code compiled and linked.
#pragma once

#include "jit/link.h"
#include "jit/symbolizer.h"
#include "sandbox/sandbox.h"
#include "tools/worker/library_scope.h"
#include "tools/worker/protocol.h"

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

  const Request &request;
  const Snapshot &snapshot;
  const DefinedFunction &point;
  const LibraryScope library;
  sandbox::Sandbox sandbox;
  std::vector<CompiledFile> files;
  LinkedFiles linked;
  Symbolizer symbolizer{files, linked.text};

private:
  const Image &image;
  std::vector<FieldValue> values;
};

} // namespace invivo::worker
