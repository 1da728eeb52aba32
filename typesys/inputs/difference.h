// How one string of bytes differs from another.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace invivo {

struct Hunk {
  /// In the original.
  std::size_t at = 0;
  std::size_t removed = 0;
  std::string inserted;
};

/// In order, and short but not always the shortest.
std::vector<Hunk> findHunks(std::string_view original,
                            std::string_view changed);

/// Where `whole` first holds `part`, or the start of it, and how much of it.
std::optional<std::pair<std::size_t, std::size_t>>
findStretch(std::string_view whole, std::string_view part);

std::string applyHunks(std::string_view original, std::span<const Hunk> hunks);

/// How much there is to read in them. A removal is as easy at any length.
std::size_t weightOf(std::span<const Hunk> hunks);

} // namespace invivo
