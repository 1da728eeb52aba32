// An image opened for reading. Opening checks every checksum and every index,
// so what the accessors return can be trusted.
#pragma once

#include "capture/image/code_patch.h"
#include "capture/image/project.h"
#include "capture/image/seeds.h"
#include "capture/image/surroundings.h"
#include "typesys/support/files.h"

#include <memory>
#include <optional>
#include <span>

namespace invivo {

class Image {
public:
  static Result<Image> open(const Path &path) { return open(path, {}); }
  /// For an image that was opened before under the same `id`. Only that
  /// snapshot and what it refers to are filled in, so the others cost nothing.
  static Result<Image> openPart(const Path &path, std::size_t snapshot) {
    return open(path, snapshot);
  }

  /// `name` is for messages.
  static Result<Image> parse(const Path &name, std::string bytes);

  Path path;
  /// Stands for the content.
  std::string id;
  std::uint64_t fileSize = 0;
  ImageInfo info;
  std::vector<SourceFile> sourceFiles;
  std::vector<SymbolTable> symbolTables;
  /// The calls, and then the starts of processes: their first calls, and those
  /// of main.
  std::vector<Snapshot> snapshots;
  /// One for each snapshot.
  std::vector<CallContext> contexts;
  std::vector<PointSeeds> seeds;
  Project project;

  /// The binaries whose code has taken the place of the captured.
  std::vector<Path> newCode;
  /// The exclusions that were added after the capture.
  Exclusions laterExclusions;
  /// By snapshot.
  std::map<std::size_t, std::shared_ptr<CodePatch>> patches;

  /// Once for a snapshot. `id` stays, as the state does.
  void patch(std::size_t index, std::shared_ptr<CodePatch> change);

  /// Gives one of the snapshot's saved files other content.
  void replaceContent(std::size_t snapshot, std::uint32_t node,
                      std::string_view bytes);
  std::span<const Snapshot> calls() const {
    return std::span(snapshots).first(callCount);
  }
  bool isStart(const Snapshot &snapshot) const {
    return &snapshot >= snapshots.data() + callCount;
  }

  /// The index of the last start of the snapshot's process.
  std::optional<std::size_t> startOf(const Snapshot &snapshot) const;
  /// `snapshot` is one of `snapshots`.
  const Surroundings &surroundingsOf(const Snapshot &snapshot) const {
    return surroundings[&snapshot - snapshots.data()];
  }
  /// Of a node whose content was saved.
  std::string contentOf(const SavedNode &node) const;

  /// Valid until the next call. Not for two threads at once.
  std::string_view page(std::uint64_t index) const;

  /// Memory that the snapshot does not hold reads as zeros.
  std::string read(const Snapshot &snapshot, AddressRange range) const;
  std::uint64_t readWord(const Snapshot &snapshot, Address address) const;

  const SourceFile &pointSource(const Snapshot &snapshot) const {
    return sourceFiles[snapshot.files[snapshot.pointFile].source];
  }
  const DefinedFunction &pointOf(const Snapshot &snapshot) const {
    return pointSource(snapshot).functions[snapshot.pointFunction];
  }

  bool isAtMain(const Snapshot &snapshot) const {
    return pointOf(snapshot).linkageName == "main";
  }
  /// Of the point that fuzzes the inputs of the snapshot's program.
  PointId inputsOf(const Snapshot &snapshot) const {
    return {"main", Path(snapshot.modules.front().path).filename()};
  }

private:
  static Result<Image> open(const Path &path, std::optional<std::size_t> only);
  Result<> load(std::string_view bytes, std::optional<std::size_t> only);
  bool hasValidIndexes(const Snapshot &snapshot) const;
  bool hasValidIndexes(const Surroundings &saved) const;

  std::shared_ptr<const void> mappedFile;
  std::vector<Surroundings> surroundings;

  std::vector<std::string_view> contentSections;
  std::shared_ptr<const std::string> replacedContent;
  std::vector<std::string_view> pageSections;
  std::size_t callCount = 0;
  std::uint64_t pageCount = 0;
  mutable std::map<std::uint64_t, std::string> unpackedSections;
};

PointId identify(const DefinedFunction &function);

} // namespace invivo
