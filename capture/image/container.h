// The outer format of an image: a header, then checksummed sections, each with
// a type and a version, then an end mark. docs/reference/formats.md has the
// bytes.
#pragma once

#include "typesys/support/result.h"

#include <cstdint>
#include <string_view>
#include <vector>

namespace invivo {

enum class SectionType : std::uint32_t {
  End = 0,
  Info = 1,
  Pages = 2,
  SourceFile = 3,
  SymbolTable = 4,
  Snapshot = 5,
  FileContent = 6,
  Surroundings = 7,
  CallContext = 8,
  Seeds = 9,
  Project = 10,
  Start = 11,
  StartSurroundings = 12,
  Activity = 13,
  StartActivity = 14,
};

inline constexpr std::uint32_t containerVersion = 1;
inline constexpr std::uint64_t pagesPerSection = 256;

struct Section {
  SectionType type = SectionType::End;
  std::uint16_t version = 1;
  /// A reader that does not know the type or version may skip it.
  bool isOptional = false;
  /// One zstd frame.
  std::string_view payload;
};

class ContainerWriter {
public:
  ContainerWriter();
  void append(const Section &section);
  std::string finish() &&;

private:
  std::string bytes;
  std::uint64_t lastChecksum = 0;
};

struct Container {
  /// They refer to the bytes that were parsed.
  std::vector<Section> sections;
  /// Covers the whole file.
  std::uint64_t checksum = 0;
};

bool startsAsContainer(std::string_view bytes);

enum class Checksums : std::uint8_t { Verify, Trust };

/// An error reads as the end of a sentence whose subject is the file.
Result<Container> parseContainer(std::string_view bytes,
                                 Checksums checksums = Checksums::Verify);

} // namespace invivo
