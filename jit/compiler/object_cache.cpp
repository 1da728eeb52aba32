#include "jit/compiler/object_cache.h"

#include "jit/code/compiled_file_fields.h"
#include "typesys/support/compression.h"

#include <fcntl.h>
#include <llvm-c/Core.h>
#include <llvm/ADT/SmallString.h>
#include <llvm/Support/CachePruning.h>
#include <llvm/Support/Path.h>
#include <sys/stat.h>
#include <unistd.h>

#include <thread>

namespace invivo {

namespace {

constexpr std::uint64_t defaultMegabytes = 2048;

llvm::StringRef setting(const char *name) { return std::getenv(name); }

Path usersFolder() {
  if (const llvm::StringRef chosen = setting("INVIVO_CACHE"); !chosen.empty())
    return chosen.str();
  llvm::SmallString<0> caches;
  return llvm::sys::path::cache_directory(caches)
             ? Path(std::string(caches)) / "invivo"
             : Path();
}

bool prepare(const Path &folder) {
  std::error_code ignored;
  create_directories(folder.parent_path(), ignored);
  mkdir(folder.c_str(), 0700);
  return !folder.empty() &&
         access((folder / ".").c_str(), R_OK | W_OK | X_OK) == 0;
}

/// An entry is run, so it has to be one that nobody else can have written.
Result<std::string> readOwnFile(const Path &path) {
  const FileDescriptor file(
      open(path.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOFOLLOW));
  struct stat status{};
  if (fstat(file.get(), &status) != 0 || status.st_uid != geteuid() ||
      (status.st_mode & (S_IWGRP | S_IWOTH)))
    return tl::unexpected(Error());
  return readAll(file.get(), path, maxUncompressedSize);
}

} // namespace

Result<ObjectCache> ObjectCache::open(const Path &fallback) {
  std::uint32_t megabytes = defaultMegabytes;
  if (const llvm::StringRef text = setting("INVIVO_CACHE_MB");
      !text.empty() && (text.getAsInteger(10, megabytes) || megabytes == 0))
    return fail("INVIVO_CACHE_MB is '{}'; set it to a whole number of "
                "megabytes above 0, or unset it",
                text.str());
  unsigned major = 0;
  unsigned minor = 0;
  unsigned patch = 0;
  LLVMGetVersion(&major, &minor, &patch);
  ObjectCache cache;
  cache.folder = usersFolder();
  if (!prepare(cache.folder))
    cache.folder = fallback;
  cache.limit = megabytes * megabyte;
  cache.compiler = fmt::format(
      "{} {}.{}.{} ",
      contentId(INVIVO_TRY(readFile("/proc/self/exe", maxUncompressedSize))),
      major, minor, patch);
  return cache;
}

Path ObjectCache::pathOf(std::string_view recipe) const {
  // LLVM prunes only the files with this prefix.
  return folder / ("llvmcache-" + contentId(compiler + std::string(recipe)));
}

std::optional<CompiledFile> ObjectCache::load(std::string_view recipe) const {
  const Path path = pathOf(recipe);
  auto bytes = readOwnFile(path);
  std::uint64_t stored = 0;
  if (!bytes || bytes->size() < sizeof stored)
    return std::nullopt;
  const std::size_t size = bytes->size() - sizeof stored;
  bytes->copy(reinterpret_cast<char *>(&stored), sizeof stored, size);
  bytes->resize(size);
  if (stored != checksum(*bytes, checksum(recipe, 0)))
    return std::nullopt;
  // Most file systems would not note the use.
  utimensat(AT_FDCWD, path.c_str(), nullptr, 0);
  auto file = fromBytes<CompiledFile>(std::move(*bytes));
  return file ? std::optional(std::move(*file)) : std::nullopt;
}

FileDescriptor ObjectCache::claim(std::string_view recipe) const {
  FileDescriptor locks(::open((folder / "invivo.lock").c_str(),
                              O_RDWR | O_CREAT | O_CLOEXEC | O_NOFOLLOW, 0600));
  struct flock range{.l_type = F_WRLCK,
                     .l_start = static_cast<off_t>(checksum(recipe, 0) >> 2),
                     .l_len = 1};
  // It polls, since a worker that sleeps is taken for a hung one. The holder
  // may have been suspended, and compiling twice does no harm.
  const auto end = std::chrono::steady_clock::now() + std::chrono::minutes(2);
  while (fcntl(locks.get(), F_OFD_SETLK, &range) != 0 && errno == EAGAIN &&
         std::chrono::steady_clock::now() < end)
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  return locks;
}

void ObjectCache::store(std::string_view recipe,
                        const CompiledFile &file) const {
  const Path path = pathOf(recipe);
  std::string bytes = toBytes(file);
  bytes += toBytes(checksum(bytes, checksum(recipe, 0)));
  // In place: a reader that comes too early finds the checksum wrong.
  unlink(path.c_str());
  const FileDescriptor entry(
      ::open(path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600));
  if (entry && !writeAll(entry.get(), bytes))
    unlink(path.c_str());
}

void ObjectCache::trim() const {
  llvm::pruneCache(folder.string(), {.Interval = std::chrono::seconds(0),
                                     .Expiration = std::chrono::days(30),
                                     .MaxSizePercentageOfAvailableSpace = 0,
                                     .MaxSizeBytes = limit});
}

} // namespace invivo
