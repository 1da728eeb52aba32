#include "typesys/support/compression.h"

#include <gsl/assert>
#include <xxhash.h>
#include <zstd.h>

namespace invivo {

std::string compress(std::string_view bytes) {
  std::string result(ZSTD_compressBound(bytes.size()), '\0');
  const std::size_t size =
      ZSTD_compress(result.data(), result.size(), bytes.data(), bytes.size(),
                    ZSTD_CLEVEL_DEFAULT);
  Ensures(!ZSTD_isError(size));
  result.resize(size);
  return result;
}

Result<std::string> decompress(std::string_view compressed) {
  const auto size =
      ZSTD_getFrameContentSize(compressed.data(), compressed.size());
  if (size > maxUncompressedSize)
    return fail("not compressed data of at most {} GB",
                maxUncompressedSize >> 30);
  std::string result(size, '\0');
  const std::size_t status = ZSTD_decompress(
      result.data(), result.size(), compressed.data(), compressed.size());
  if (ZSTD_isError(status))
    return fail("{}", ZSTD_getErrorName(status));
  return result;
}

std::vector<std::string_view> findCompressedParts(std::string_view bytes) {
  constexpr std::string_view mark = "\x28\xb5\x2f\xfd";
  std::vector<std::string_view> frames;
  for (std::size_t at = bytes.find(mark); at != std::string_view::npos;
       at = bytes.find(mark, at + 1))
    if (const std::size_t size =
            ZSTD_findFrameCompressedSize(&bytes[at], bytes.size() - at);
        !ZSTD_isError(size))
      frames.push_back(bytes.substr(at, size));
  return frames;
}

std::uint64_t checksum(std::string_view bytes, std::uint64_t seed) {
  return XXH3_64bits_withSeed(bytes.data(), bytes.size(), seed);
}

std::string contentId(std::string_view bytes) {
  const XXH128_hash_t hash = XXH3_128bits(bytes.data(), bytes.size());
  return fmt::format("{:016x}{:016x}", hash.high64, hash.low64);
}

} // namespace invivo
