#include "tools/protocol/payload.h"

#include "typesys/support/archive.h"
#include "typesys/support/compression.h"

namespace invivo::target {
namespace {

/// The file's last bytes: the size of what comes before them, and its checksum.
using Trailer = std::array<std::uint64_t, 2>;

} // namespace

INVIVO_FIELDS(Payload, v.request, v.image, v.code)

std::string pack(const Payload &payload) {
  const std::string bytes = compress(toBytes(payload));
  return bytes + toBytes(Trailer{bytes.size(), checksum(bytes)});
}

Result<Payload> unpack(const Path &program) {
  const std::string file = INVIVO_TRY(readFile(program, maxUncompressedSize));
  const std::size_t end = file.size() - sizeof(Trailer);
  const auto [size, stored] = INVIVO_TRY(fromBytes<Trailer>(file.substr(end)));
  const std::string_view bytes =
      std::string_view(file).substr(end - std::min(size, end), size);
  if (size > end || checksum(bytes) != stored)
    return fail("'{}' has no whole snapshot at its end, as after strip or a "
                "copy that was cut short; "
                "make it again with invivo export",
                program.string());
  return decompress(bytes).and_then(fromBytes<Payload>);
}

} // namespace invivo::target
