// Builds an image in memory, storing equal pages, files and tables once.
#pragma once

#include "capture/image/container.h"
#include "capture/image/files.h"
#include "capture/image/surroundings.h"

#include <unordered_map>

namespace invivo {

class ImageWriter {
public:
  explicit ImageWriter(const ImageInfo &info);

  /// Each returns the index by which a snapshot refers to what was added.
  std::uint64_t addPage(std::string_view page);
  std::uint32_t addSourceFile(const SourceFile &file);
  std::uint32_t addSymbolTable(const SymbolTable &table);
  void addSnapshot(const Snapshot &snapshot, const Sighting &sighting);
  /// Numbered in the order in which they are added.
  void addFileContent(std::string_view content);
  /// One for each snapshot, in their order.
  void addSurroundings(const Surroundings &surroundings);

  /// Returns the file's size.
  Result<std::uint64_t> write(const Path &path) &&;

private:
  using Indexes = std::unordered_map<std::string, std::uint64_t>;

  void append(SectionType type, std::string_view bytes);
  std::uint32_t appendOnce(SectionType type, std::string_view bytes,
                           Indexes &known);

  ContainerWriter container;
  std::string pendingPages;
  Indexes pages;
  Indexes sourceFiles;
  Indexes symbolTables;
};

} // namespace invivo
