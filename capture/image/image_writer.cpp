#include "capture/image/image_writer.h"

#include "capture/image/container.h"
#include "capture/image/records.h"
#include "typesys/support/compression.h"

#include <gsl/assert>

#include <set>

namespace invivo {
namespace {

/// From the indexes that are in use to those in the file.
using Numbering = std::map<std::uint64_t, std::uint64_t>;

void renumber(Numbering &numbering) {
  std::uint64_t next = 0;
  for (auto &[old, number] : numbering)
    number = next++;
}

std::string unpack(std::string_view record) {
  auto bytes = decompress(record);
  Ensures(bytes.has_value());
  return std::move(*bytes);
}

} // namespace

struct ImageWriter::Selection {
  std::set<std::size_t> snapshots;
  bool hasSpareSnapshots = false;
  Numbering pages;
  Numbering sourceFiles;
  Numbering symbolTables;
  Numbering contents;
};

std::string ImageWriter::pack(std::string_view bytes) {
  std::string record = compress(bytes);
  record.shrink_to_fit();
  addedBytes += record.size();
  return record;
}

std::uint32_t ImageWriter::addOnce(Shelf &shelf, std::string_view bytes) {
  const auto [entry, isNew] =
      shelf.byContent.try_emplace(contentId(bytes), shelf.records.size());
  if (isNew)
    shelf.records.push_back(pack(bytes));
  return entry->second;
}

void ImageWriter::closePageGroup() {
  if (!pendingPages.empty())
    pageGroups.push_back(pack(pendingPages));
  pendingPages.clear();
}

std::uint64_t ImageWriter::addPage(std::string_view page) {
  Expects(page.size() == pageSize);
  const auto [entry, isNew] = pages.try_emplace(contentId(page), pages.size());
  if (isNew)
    pendingPages += page;
  if (pendingPages.size() == pagesPerSection * pageSize)
    closePageGroup();
  return entry->second;
}

std::uint32_t ImageWriter::addSourceFile(const SourceFile &file) {
  return addOnce(sourceFiles, toBytes(file));
}

std::uint32_t ImageWriter::addSymbolTable(const SymbolTable &table) {
  return addOnce(symbolTables, toBytes(table));
}

std::size_t
ImageWriter::addSnapshot(const Snapshot &snapshot,
                         const std::optional<CallContext> &context) {
  Entry &entry = entries.emplace_back(pack(toBytes(snapshot)), context);
  for (const Mapping &mapping : snapshot.mappings)
    for (const SavedPage &page : mapping.pages)
      entry.pages.push_back(page.content);
  for (const LoadedFile &file : snapshot.files)
    entry.sourceFiles.push_back(file.source);
  for (const LoadedModule &module : snapshot.modules)
    entry.symbolTables.push_back(module.symbols);
  return entries.size() - 1;
}

void ImageWriter::addFileContent(std::string_view content) {
  contents.push_back(pack(content));
}

void ImageWriter::setSurroundings(std::size_t snapshot,
                                  Surroundings surroundings) {
  entries.at(snapshot).surroundings = std::move(surroundings);
}

void ImageWriter::addSeeds(const PointSeeds &seeds) {
  seedRecords.push_back(pack(toBytes(seeds)));
}

ImageWriter::Selection ImageWriter::select(const std::vector<Choice> &choices,
                                           std::uint64_t limit) const {
  Selection selection;
  std::uint64_t total = 0;
  for (const std::string &record : seedRecords)
    total += record.size();
  for (const Choice &choice : choices) {
    const Entry &entry = entries.at(choice.snapshot);
    std::uint64_t cost = entry.record.size();
    std::vector<std::pair<Numbering *, std::uint64_t>> added;
    const auto need = [&](Numbering &known, std::uint64_t index,
                          std::uint64_t size) {
      if (!known.try_emplace(index).second)
        return;
      added.emplace_back(&known, index);
      cost += size;
    };
    for (const std::uint64_t page : entry.pages)
      need(selection.pages, page,
           pageGroups[page / pagesPerSection].size() / pagesPerSection);
    for (const std::uint32_t file : entry.sourceFiles)
      need(selection.sourceFiles, file, sourceFiles.records[file].size());
    for (const std::uint32_t table : entry.symbolTables)
      need(selection.symbolTables, table, symbolTables.records[table].size());
    for (const SavedNode &node : entry.surroundings.nodes)
      if (node.content != noIndex)
        need(selection.contents, node.content, contents[node.content].size());
    const bool isSpare = !choice.isEssential && !selection.snapshots.empty();
    if (isSpare && total + cost > limit) {
      for (const auto &[known, index] : added)
        known->erase(index);
      continue;
    }
    total += cost;
    selection.snapshots.insert(choice.snapshot);
    selection.hasSpareSnapshots |= isSpare;
  }
  return selection;
}

std::string ImageWriter::assemble(Selection &selection) const {
  ContainerWriter container;
  const auto append = [&](SectionType type, std::string_view bytes) {
    container.append({.type = type,
                      .isOptional = type >= SectionType::CallContext,
                      .payload = compress(bytes)});
  };
  const auto copy = [&](SectionType type, Numbering &numbering,
                        const std::vector<std::string> &records) {
    renumber(numbering);
    for (const auto &[old, number] : numbering)
      container.append({.type = type, .payload = records[old]});
  };
  append(SectionType::Info, toBytes(info));
  append(SectionType::Project, toBytes(project));
  copy(SectionType::SourceFile, selection.sourceFiles, sourceFiles.records);
  copy(SectionType::SymbolTable, selection.symbolTables, symbolTables.records);
  copy(SectionType::FileContent, selection.contents, contents);

  renumber(selection.pages);
  const bool keepsPages = selection.pages.size() == pages.size();
  std::string group;
  for (std::size_t i = 0; i < pageGroups.size(); ++i) {
    if (keepsPages) {
      container.append({.type = SectionType::Pages, .payload = pageGroups[i]});
      continue;
    }
    const std::string old = unpack(pageGroups[i]);
    for (std::uint64_t page = 0; page < pagesPerSection; ++page) {
      if (selection.pages.contains(i * pagesPerSection + page))
        group.append(old, page * pageSize, pageSize);
      if (group.size() == pagesPerSection * pageSize)
        append(SectionType::Pages, std::exchange(group, {}));
    }
  }
  if (!group.empty())
    append(SectionType::Pages, group);

  for (const std::size_t index : selection.snapshots) {
    const Entry &entry = entries[index];
    Snapshot snapshot = fromBytes<Snapshot>(unpack(entry.record)).value();
    for (Mapping &mapping : snapshot.mappings)
      for (SavedPage &page : mapping.pages)
        page.content = selection.pages.at(page.content);
    for (LoadedFile &file : snapshot.files)
      file.source = selection.sourceFiles.at(file.source);
    for (LoadedModule &module : snapshot.modules)
      module.symbols = selection.symbolTables.at(module.symbols);
    Surroundings surroundings = entry.surroundings;
    for (SavedNode &node : surroundings.nodes)
      if (node.content != noIndex)
        node.content = selection.contents.at(node.content);
    append(entry.context ? SectionType::Snapshot : SectionType::Start,
           toBytes(snapshot));
    append(entry.context ? SectionType::Surroundings
                         : SectionType::StartSurroundings,
           toBytes(surroundings));
    append(entry.context ? SectionType::Activity : SectionType::StartActivity,
           toBytes(surroundings.activity));
    if (entry.context)
      append(SectionType::CallContext, toBytes(*entry.context));
  }
  for (const std::string &record : seedRecords)
    container.append(
        {.type = SectionType::Seeds, .isOptional = true, .payload = record});
  return std::move(container).finish();
}

std::vector<std::size_t>
ImageWriter::findFitting(const std::vector<Choice> &choices,
                         std::uint64_t limit) {
  closePageGroup();
  const std::set<std::size_t> fitting = select(choices, limit).snapshots;
  return {fitting.begin(), fitting.end()};
}

std::string ImageWriter::assembleOne(std::size_t snapshot) && {
  closePageGroup();
  Selection selection = select({{snapshot, true}}, 0);
  return assemble(selection);
}

Result<ImageWriter::Written>
ImageWriter::write(const Path &path, const std::vector<Choice> &choices,
                   std::uint64_t limit) && {
  closePageGroup();
  // The size of a selection is only an estimate until it is compressed.
  for (std::uint64_t aim = limit;;) {
    Selection selection = select(choices, aim);
    const std::string bytes = assemble(selection);
    if (bytes.size() > limit && selection.hasSpareSnapshots) {
      aim -= std::min(aim, bytes.size() - limit + limit / 50);
      continue;
    }
    // It holds the host's memory and environment.
    INVIVO_TRY(writeFile(path, bytes, Readers::Owner));
    return Written{bytes.size(),
                   {selection.snapshots.begin(), selection.snapshots.end()}};
  }
}

} // namespace invivo
