#include "capture/image/image_writer.h"

#include "capture/image/compression.h"
#include "capture/image/records.h"

#include <gsl/assert>

namespace invivo {

ImageWriter::ImageWriter(const ImageInfo &info) {
  append(SectionType::Info, toBytes(info));
}

void ImageWriter::append(SectionType type, std::string_view bytes) {
  container.append({.type = type, .payload = compress(bytes)});
}

std::uint32_t ImageWriter::appendOnce(SectionType type, std::string_view bytes,
                                      Indexes &known) {
  const auto [entry, isNew] = known.try_emplace(contentId(bytes), known.size());
  if (isNew)
    append(type, bytes);
  return entry->second;
}

std::uint64_t ImageWriter::addPage(std::string_view page) {
  Expects(page.size() == pageSize);
  const auto [entry, isNew] = pages.try_emplace(contentId(page), pages.size());
  if (isNew)
    pendingPages += page;
  if (pendingPages.size() == pagesPerSection * pageSize) {
    append(SectionType::Pages, pendingPages);
    pendingPages.clear();
  }
  return entry->second;
}

std::uint32_t ImageWriter::addSourceFile(const SourceFile &file) {
  return appendOnce(SectionType::SourceFile, toBytes(file), sourceFiles);
}

std::uint32_t ImageWriter::addSymbolTable(const SymbolTable &table) {
  return appendOnce(SectionType::SymbolTable, toBytes(table), symbolTables);
}

void ImageWriter::addSnapshot(const Snapshot &snapshot,
                              const Sighting &sighting) {
  append(SectionType::Snapshot, toBytes(snapshot));
  container.append({.type = SectionType::Sighting,
                    .isOptional = true,
                    .payload = compress(toBytes(sighting))});
}

void ImageWriter::addFileContent(std::string_view content) {
  append(SectionType::FileContent, content);
}

void ImageWriter::addSurroundings(const Surroundings &surroundings) {
  append(SectionType::Surroundings, toBytes(surroundings));
}

Result<std::uint64_t> ImageWriter::write(const Path &path) && {
  if (!pendingPages.empty())
    append(SectionType::Pages, pendingPages);
  const std::string bytes = std::move(container).finish();
  // It holds the host's memory and environment.
  INVIVO_TRY(writeFile(path, bytes, Readers::Owner));
  return bytes.size();
}

} // namespace invivo
