// The options of all jobs. options.def declares each once, and the flags, the
// keys of a configuration and of the API, the man pages and the workers' copy
// all come from that declaration.
#pragma once

#include "typesys/constraints/config.h"
#include "typesys/inputs/limits.h"
#include "typesys/support/files.h"

#include <memory>

namespace invivo {

using Count = std::uint64_t;
using Texts = std::vector<std::string>;
using Paths = std::vector<Path>;
using Variables = std::map<std::string, std::string>;

/// A job reads only those that its command has; the rest keep their defaults.
struct Options {
#define INVIVO_OPTION(Type, name, byDefault, ...) Type name = byDefault;
#include "tools/model/options/options.def"

  /// For a campaign that starts with a capture.
  std::shared_ptr<Options> capture;

  Limits limits() const {
    return {timeoutSeconds.value_or(Limits().timeoutSeconds), memoryMegabytes,
            returnsNull};
  }

  template <class Archive> void serialize(Archive &archive) {
#define INVIVO_OPTION(Type, name, ...) archive(name);
#include "tools/model/options/options.def"
  }
};

/// No input may be larger.
inline constexpr std::uint64_t maxInputSize = 1ULL << 30;

} // namespace invivo
