#include "typesys/support/compression.h"

#include <gsl/assert>
#include <xxhash.h>
#include <zstd.h>

namespace invivo {

namespace {

/// That of a skippable frame.
struct AnnexHeader {
  std::uint32_t magic = ZSTD_MAGIC_SKIPPABLE_START + 1;
  std::uint32_t size = 0;
};

} // namespace

Annexed Annexed::of(std::string_view compressed) {
  const std::size_t size =
      ZSTD_findFrameCompressedSize(compressed.data(), compressed.size());
  if (ZSTD_isError(size))
    return {};
  std::string_view rest = compressed.substr(size);
  AnnexHeader header;
  rest.remove_prefix(
      rest.copy(reinterpret_cast<char *>(&header), sizeof header));
  const bool hasAnnex =
      header.magic == AnnexHeader().magic && header.size <= rest.size();
  return {compressed.substr(0, size),
          rest.substr(0, hasAnnex ? header.size : 0)};
}

std::string Annexed::bytes() const {
  const AnnexHeader header{.size = static_cast<std::uint32_t>(annex.size())};
  return std::string(frame)
      .append(reinterpret_cast<const char *>(&header), sizeof header)
      .append(annex);
}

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

std::string decompressStart(std::string_view compressed, std::size_t size) {
  const std::unique_ptr<ZSTD_DCtx, decltype(&ZSTD_freeDCtx)> context(
      ZSTD_createDCtx(), ZSTD_freeDCtx);
  std::string start(size, '\0');
  ZSTD_inBuffer input{compressed.data(), compressed.size()};
  ZSTD_outBuffer output{start.data(), size};
  ZSTD_decompressStream(context.get(), &output, &input);
  start.resize(output.pos);
  return start;
}

std::vector<std::string_view> findCompressedParts(std::string_view bytes) {
  constexpr std::string_view mark = "\x28\xb5\x2f\xfd";
  std::vector<std::string_view> frames;
  for (std::size_t at = bytes.find(mark); at != std::string_view::npos;
       at = bytes.find(mark, at + 1))
    if (const auto [frame, annex] = Annexed::of(bytes.substr(at));
        !annex.empty()) {
      frames.emplace_back(frame.begin(), annex.end());
      at += frames.back().size() - 1;
    } else if (!frame.empty()) {
      frames.push_back(frame);
    }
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
