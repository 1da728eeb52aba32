// Builds an image in memory, storing equal pages, files and tables once. What
// only dropped snapshots refer to is left out of the file.
#pragma once

#include "capture/image/project.h"
#include "capture/image/seeds.h"
#include "capture/image/surroundings.h"
#include "typesys/support/files.h"

#include <unordered_map>

namespace invivo {

class ImageWriter {
public:
  struct Choice {
    std::size_t snapshot = 0;
    /// It is kept whatever the limit.
    bool isEssential = false;
  };

  struct Written {
    std::uint64_t size = 0;
    /// Those that fitted, in the order of capture.
    std::vector<std::size_t> snapshots;
  };

  explicit ImageWriter(ImageInfo info) : info(std::move(info)) {}

  /// Each returns the index by which a snapshot refers to what was added.
  std::uint64_t addPage(std::string_view page);
  std::uint32_t addSourceFile(const SourceFile &file);
  std::uint32_t addSymbolTable(const SymbolTable &table);
  /// Returns its number.
  /// With no context, it is the start of a process.
  std::size_t addSnapshot(const Snapshot &snapshot,
                          const std::optional<CallContext> &context);
  /// Numbered in the order in which they are added.
  void addFileContent(std::string_view content);
  void setSurroundings(std::size_t snapshot, Surroundings surroundings);
  /// After the surroundings.
  void setActivity(std::size_t snapshot, Activity activity) {
    entries.at(snapshot).surroundings.activity = std::move(activity);
  }
  const Surroundings &surroundingsOf(std::size_t snapshot) const {
    return entries.at(snapshot).surroundings;
  }
  void addSeeds(const PointSeeds &seeds);

  Project project;

  /// Of all that was added so far.
  std::uint64_t size() const { return addedBytes; }

  /// About those that `write` will keep.
  std::vector<std::size_t> findFitting(const std::vector<Choice> &choices,
                                       std::uint64_t limit);
  /// Takes snapshots from the front of `choices` as far as `limit` allows.
  Result<Written> write(const Path &path, const std::vector<Choice> &choices,
                        std::uint64_t limit) &&;
  /// The bytes of an image with only that one.
  std::string assembleOne(std::size_t snapshot) &&;

private:
  /// Compressed records, each stored once.
  struct Shelf {
    std::vector<std::string> records;
    std::unordered_map<std::string, std::uint32_t> byContent;
  };

  struct Entry {
    std::string record;
    std::optional<CallContext> context;
    Surroundings surroundings;
    /// What the record refers to.
    std::vector<std::uint64_t> pages;
    std::vector<std::uint32_t> sourceFiles;
    std::vector<std::uint32_t> symbolTables;
  };

  struct Selection;

  std::string pack(std::string_view bytes);
  std::uint32_t addOnce(Shelf &shelf, std::string_view bytes);
  void closePageGroup();
  Selection select(const std::vector<Choice> &choices,
                   std::uint64_t limit) const;
  std::string assemble(Selection &selection) const;

  ImageInfo info;
  std::string pendingPages;
  std::vector<std::string> pageGroups;
  std::unordered_map<std::string, std::uint64_t> pages;
  Shelf sourceFiles;
  Shelf symbolTables;
  std::vector<std::string> contents;
  std::vector<std::string> seedRecords;
  std::vector<Entry> entries;
  std::uint64_t addedBytes = 0;
};

} // namespace invivo
