// zstd and XXH3, as the project uses them.
#pragma once

#include "typesys/support/result.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace invivo {

/// No single record, page group or bitcode file may be larger than this.
inline constexpr std::uint64_t maxUncompressedSize = 8ULL << 30;

std::string compress(std::string_view bytes);
Result<std::string> decompress(std::string_view compressed);
/// Fewer bytes if there are no more, or if it is damaged.
std::string decompressStart(std::string_view compressed, std::size_t size);

/// A frame with an annex after it, which `decompress` skips.
struct Annexed {
  std::string_view frame;
  /// Empty for none.
  std::string_view annex;

  static Annexed of(std::string_view compressed);
  std::string bytes() const;
};

/// The whole zstd frames that lie anywhere in `bytes`, each with its annex.
std::vector<std::string_view> findCompressedParts(std::string_view bytes);

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed = 0);

/// 32 hex digits that stand for the content.
std::string contentId(std::string_view bytes);

} // namespace invivo
