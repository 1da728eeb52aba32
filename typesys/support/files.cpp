#include "typesys/support/files.h"

#include "typesys/support/address.h"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdlib>
#include <random>

namespace invivo {
namespace fs = std::filesystem;

namespace {

std::string_view remedyFor(int error) {
  switch (error) {
  case ENOSPC:
  case EDQUOT:
    return "the disk is full, so free some space or use another disk";
  case EFBIG:
    return "raise the file size limit (ulimit -f) or use another disk";
  case EACCES:
  case EPERM:
  case EROFS:
    return "check the permissions, or use another path";
  case EISDIR:
    return "give the path of a file";
  default:
    return "check the path";
  }
}

Path temporaryParent() {
  const char *chosen = std::getenv("TMPDIR");
  std::error_code ignored;
  return std::filesystem::absolute(chosen && *chosen ? chosen : "/tmp",
                                   ignored);
}

/// This user's own, and never through a link.
void removeAllNamed(const Path &folder, std::string_view prefix) {
  std::error_code error;
  std::error_code ignored;
  for (std::filesystem::directory_iterator entry(folder, error);
       entry != std::filesystem::directory_iterator(); entry.increment(error))
    if (struct stat status{};
        entry->path().filename().string().starts_with(prefix) &&
        lstat(entry->path().c_str(), &status) == 0 &&
        status.st_uid == geteuid())
      std::filesystem::remove_all(entry->path(), ignored);
}

} // namespace

FileDescriptor::~FileDescriptor() {
  if (number >= 0)
    close(number);
}

Result<TemporaryFolder> TemporaryFolder::create() {
  return createNamed("invivo-");
}

Result<TemporaryFolder> TemporaryFolder::createSole(const std::string &tag) {
  const std::string prefix = fmt::format("invivo-{}-", tag);
  removeAllNamed(temporaryParent(), prefix);
  return createNamed(prefix);
}

Result<TemporaryFolder>
TemporaryFolder::createNamed(const std::string &prefix) {
  const Path parent = temporaryParent();
  std::string pattern = parent / (prefix + "XXXXXX");
  if (!mkdtemp(pattern.data()))
    return fileError("make a temporary folder (see TMPDIR) in", parent, errno);
  return TemporaryFolder(pattern);
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  if (!folder.empty())
    std::filesystem::remove_all(folder, ignored);
}

tl::unexpected<Error> fileError(std::string_view action, const Path &path,
                                int error) {
  return fail("cannot {} '{}': {}; {}", action, path.string(),
              std::generic_category().message(error), remedyFor(error));
}

Result<std::string> readAll(int descriptor, const Path &name,
                            std::uint64_t limit) {
  std::string bytes;
  std::array<char, 1 << 16> buffer;
  struct stat status{};
  fstat(descriptor, &status);
  const auto expected = static_cast<std::uint64_t>(status.st_size);
  bytes.reserve(expected <= limit ? expected : 0);
  while (expected <= limit && bytes.size() <= limit) {
    const ssize_t count = read(descriptor, buffer.data(), buffer.size());
    if (count == 0)
      return bytes;
    if (count > 0)
      bytes.append(buffer.data(), count);
    else if (errno != EINTR)
      return fileError("read", name, errno);
  }
  return fail("'{}' is larger than the limit of {} MB; use a smaller file",
              name.string(), limit / megabyte);
}

Result<std::string> readFile(const Path &path, std::uint64_t limit) {
  const FileDescriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  if (!file)
    return fileError("read", path, errno);
  return readAll(file.get(), path, limit);
}

bool writeAll(int descriptor, std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t count = write(descriptor, bytes.data(), bytes.size());
    if (count >= 0)
      bytes.remove_prefix(count);
    else if (errno != EINTR)
      return false;
  }
  return true;
}

Result<> checkWritable(const Path &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) == 0 && !S_ISREG(status.st_mode))
    return fail("cannot write '{}': it is not a regular file; give the path "
                "of a file",
                path.string());
  const Path folder = path.has_parent_path() ? path.parent_path() : ".";
  if (access((folder / ".").c_str(), W_OK) != 0)
    return fileError("write", path, errno);
  return {};
}

Result<> writeFile(const Path &path, std::string_view bytes, Readers readers,
                   Flush flush) {
  INVIVO_TRY(checkWritable(path));
  const Path partial =
      path.parent_path() / fmt::format(".invivo-{:x}", std::random_device()());
  const FileDescriptor file(open(partial.c_str(),
                                 O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC,
                                 readers == Readers::Owner ? 0600 : 0666));
  if (!file)
    return fileError("write", path, errno);
  if (writeAll(file.get(), bytes) &&
      (flush == Flush::No || fdatasync(file.get()) == 0) &&
      rename(partial.c_str(), path.c_str()) == 0)
    return {};
  const int error = errno;
  unlink(partial.c_str());
  return fileError("write", path, error);
}

Result<> makeExecutable(const Path &path) {
  struct stat status{};
  if (stat(path.c_str(), &status) != 0 ||
      chmod(path.c_str(), status.st_mode | (status.st_mode & 0444) >> 2) != 0)
    return fileError("make an executable of", path, errno);
  return {};
}

void removePartialFiles(const Path &folder) {
  removeAllNamed(folder, ".invivo-");
}

Result<> createFolders(const Path &path) {
  std::error_code error;
  std::filesystem::create_directories(path, error);
  if (error)
    return fileError("create the folder", path, error.value());
  return {};
}

std::vector<Path> listFiles(const Path &folder) {

  std::vector<Path> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(
           folder, fs::directory_options::skip_permission_denied, error);
       entry != fs::recursive_directory_iterator(); entry.increment(error)) {
    if (std::error_code gone; entry->is_regular_file(gone))
      files.push_back(entry->path());
    else if (entry->path().filename().string().starts_with('.'))
      entry.disable_recursion_pending();
  }
  std::ranges::sort(files);
  return files;
}

bool isPresent(const Path &path) {
  std::error_code ignored;
  return exists(path, ignored);
}

std::vector<Path> listFolders(const Path &parent) {
  std::vector<Path> folders;
  std::error_code error;
  for (const auto &entry : fs::directory_iterator(parent, error))
    if (entry.is_directory(error))
      folders.push_back(entry.path());
  std::ranges::sort(folders);
  return folders;
}

} // namespace invivo
