#include "capture/image/container.h"

#include "typesys/support/compression.h"

namespace invivo {
namespace {

// The high bit and the line ends show damage from a transfer as text.
constexpr std::string_view magic = "\x89invivo\r\n\x1a\n\x01";
constexpr std::uint16_t optionalFlag = 1;

struct SectionHeader {
  SectionType type;
  std::uint16_t version;
  std::uint16_t flags;
  std::uint64_t size;
};
static_assert(sizeof(SectionHeader) == 16);

template <class T> void put(std::string &bytes, const T &value) {
  bytes.append(reinterpret_cast<const char *>(&value), sizeof value);
}

template <class T> bool take(std::string_view &bytes, T &value) {
  if (bytes.size() < sizeof value)
    return false;
  bytes.copy(reinterpret_cast<char *>(&value), sizeof value);
  bytes.remove_prefix(sizeof value);
  return true;
}

tl::unexpected<Error> cutShort() {
  return fail("is cut short or corrupted; copy it again, or capture again");
}

} // namespace

ContainerWriter::ContainerWriter() : bytes(magic) {
  put(bytes, containerVersion);
}

void ContainerWriter::append(const Section &section) {
  const std::size_t start = bytes.size();
  put(bytes, SectionHeader{section.type, section.version,
                           section.isOptional ? optionalFlag : std::uint16_t{0},
                           section.payload.size()});
  bytes += section.payload;
  // Chained, so that a lost or reordered section shows too.
  lastChecksum = checksum(std::string_view(bytes).substr(start), lastChecksum);
  put(bytes, lastChecksum);
}

std::string ContainerWriter::finish() && {
  append({.type = SectionType::End});
  return std::move(bytes);
}

bool startsAsContainer(std::string_view bytes) {
  return bytes.starts_with(magic);
}

Result<Container> parseContainer(std::string_view bytes, Checksums checksums) {
  if (bytes.empty())
    return fail("is empty; make an image with invivo-capture");
  if (magic.starts_with(bytes))
    return cutShort();
  if (!bytes.starts_with(magic))
    return fail("is not an invivo image, or its first bytes are corrupted; "
                "give a file made by invivo-capture");
  bytes.remove_prefix(magic.size());
  std::uint32_t version = 0;
  if (!take(bytes, version) || version == 0)
    return cutShort();
  if (version > containerVersion)
    return fail("has format version {}, newer than this invivo's {}; upgrade "
                "invivo, or capture again with this one",
                version, containerVersion);

  Container container;
  for (;;) {
    const std::string_view start = bytes;
    SectionHeader header{};
    if (!take(bytes, header) || header.size > bytes.size())
      return cutShort();
    const std::string_view payload = bytes.substr(0, header.size);
    bytes.remove_prefix(header.size);
    std::uint64_t stored = 0;
    if (!take(bytes, stored))
      return cutShort();
    container.checksum =
        checksums == Checksums::Trust
            ? stored
            : checksum(start.substr(0, sizeof header + header.size),
                       container.checksum);
    const bool isEnd = header.type == SectionType::End;
    if (stored != container.checksum || (isEnd && !bytes.empty()))
      return fail("is corrupted: section {} does not match its checksum; copy "
                  "it again, or capture again",
                  container.sections.size() + 1);
    if (isEnd)
      return container;
    container.sections.push_back({header.type, header.version,
                                  (header.flags & optionalFlag) != 0, payload});
  }
}

} // namespace invivo
