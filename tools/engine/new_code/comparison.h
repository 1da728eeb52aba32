// The source files of an image beside those of a newer build.
#pragma once

#include "tools/engine/new_code/matching.h"
#include "tools/engine/new_code/outline.h"

namespace invivo::new_code {

/// A file whose bitcode is not the image's.
struct FileChange {
  /// What goes into a CodePatch.
  std::shared_ptr<SourceFile> source;
  /// Empty for a file that is new.
  Outline before;
  Outline after;

  /// Nothing but its debug info differs.
  bool hasOnlyMoved() const {
    return !source->replaced->captured.bitcode.empty();
  }
};

class BuildComparison {
public:
  /// A file that the image has no predecessor of.
  struct Addition {
    const Binary *binary = nullptr;
    const EmbeddedFile *file = nullptr;
    /// Among the image's source files, once a snapshot needs it.
    std::optional<std::uint32_t> index;
  };

  /// Both outlive the result, and the image is not patched until that has gone.
  static Result<BuildComparison> make(const Image &image,
                                      const std::vector<Binary> &binaries);

  /// Null for a file that stays as it is.
  const FileChange *changeOf(std::uint32_t source) const;
  /// As it was captured. It is read when it is first asked for.
  Result<const Outline *> capturedOutline(std::uint32_t source);
  /// Puts it among `changes`.
  Result<std::uint32_t> add(Addition &addition);

  const Image &image;
  /// By index among the image's source files.
  std::map<std::uint32_t, FileChange> changes;
  std::vector<Addition> additions;
  /// The files that the new build has too, changed or not.
  std::set<std::uint32_t> rebuilt;
  /// The binaries that supply a rebuilt or an added file.
  std::set<const Binary *> used;

private:
  explicit BuildComparison(const Image &image) : image(image) {}

  std::map<std::uint32_t, Outline> unchanged;
  std::uint32_t added = 0;
};

} // namespace invivo::new_code
