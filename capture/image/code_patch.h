// What puts the code of a newer build in the place of a snapshot's. It is
// applied to an opened image and never stored.
#pragma once

#include "capture/image/snapshot.h"

namespace invivo {

/// For the variables that the captured process lacks. Linux places nothing
/// here, and the sandbox's own memory is above.
inline constexpr Address newVariablesBase = 0x3fff'0000'0000;

struct CodePatch {
  /// By index among the image's. Those beyond its last are added.
  std::map<std::uint32_t, std::shared_ptr<SourceFile>> sources;
  /// All of the snapshot's, each at its old index.
  std::vector<LoadedFile> files;
  std::uint32_t pointFile = 0;
  std::uint32_t pointFunction = 0;
  /// From newVariablesBase, in whole pages.
  std::uint64_t newVariablesSize = 0;
};

} // namespace invivo
