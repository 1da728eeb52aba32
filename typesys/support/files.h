// Whole-file reads and all-or-nothing writes.
#pragma once

#include "typesys/support/result.h"

#include <filesystem>
#include <string_view>
#include <utility>
#include <vector>

namespace invivo {

using Path = std::filesystem::path;

class FileDescriptor {
public:
  FileDescriptor() = default;
  explicit FileDescriptor(int number) : number(number) {}
  FileDescriptor(FileDescriptor &&other) noexcept
      : number(std::exchange(other.number, -1)) {}
  FileDescriptor &operator=(FileDescriptor &&other) noexcept {
    std::swap(number, other.number);
    return *this;
  }
  ~FileDescriptor();

  int get() const { return number; }
  explicit operator bool() const { return number >= 0; }

private:
  int number = -1;
};

/// A private folder, removed with all that it holds.
class TemporaryFolder {
public:
  static Result<TemporaryFolder> create();
  /// For a caller that alone uses `tag`. It removes the folders with that tag
  /// which a killed process has left.
  static Result<TemporaryFolder> createSole(const std::string &tag);
  TemporaryFolder(TemporaryFolder &&other) noexcept
      : folder(std::exchange(other.folder, {})) {}
  ~TemporaryFolder();

  const Path &path() const { return folder; }

private:
  explicit TemporaryFolder(Path folder) : folder(std::move(folder)) {}
  static Result<TemporaryFolder> createNamed(const std::string &prefix);

  Path folder;
};

/// "cannot ACTION 'PATH': cause; remedy", from an errno value.
tl::unexpected<Error> fileError(std::string_view action, const Path &path,
                                int error);

/// Reads to the end, or refuses beyond `limit` bytes.
Result<std::string> readAll(int descriptor, const Path &name,
                            std::uint64_t limit);
Result<std::string> readFile(const Path &path, std::uint64_t limit);

/// Sets errno and returns false if not all was written.
bool writeAll(int descriptor, std::string_view bytes);

enum class Readers : std::uint8_t { Owner, Default };

/// Whether a file also survives a loss of power.
enum class Flush : std::uint8_t { Yes, No };

/// Afterwards `path` holds either all of `bytes` or what it held before.
Result<> writeFile(const Path &path, std::string_view bytes,
                   Readers readers = Readers::Default,
                   Flush flush = Flush::Yes);

/// Lets everyone who may read the file run it.
Result<> makeExecutable(const Path &path);
/// Removes the temporary files that writeFile left when its process was killed.
void removePartialFiles(const Path &folder);

/// Finds out early what would stop writeFile.
Result<> checkWritable(const Path &path);

Result<> createFolders(const Path &path);

/// False too where that cannot be told.
bool isPresent(const Path &path);

/// The regular files in a folder and below it, in order. Like libFuzzer, it
/// stays out of hidden folders.
std::vector<Path> listFiles(const Path &folder);
/// Those directly in `parent`, in order.
std::vector<Path> listFolders(const Path &parent);

} // namespace invivo
