#include "capture/collector/process/listener.h"

#include "capture/collector/process/process_state.h"
#include "capture/runtime/protocol.h"

#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <sys/un.h>
#include <unistd.h>

#include <random>

namespace invivo {
namespace {

/// An abstract name starts after a zero byte.
FileDescriptor listenAt(const std::string &name, bool isAbstract) {
  FileDescriptor listening(
      socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK, 0));
  sockaddr_un address{.sun_family = AF_UNIX};
  name.copy(&address.sun_path[isAbstract ? 1 : 0], sizeof address.sun_path - 1);
  if (bind(listening.get(), reinterpret_cast<sockaddr *>(&address),
           sizeof address) != 0 ||
      listen(listening.get(), SOMAXCONN) != 0)
    return {};
  return listening;
}

/// The host's keeper adopts orphans, so they count too.
bool isDescendant(int process) {
  while (process > 1 && process != getpid())
    process = static_cast<int>(readStatusField(process, "PPid"));
  return process == getpid();
}

bool canAnyoneRead(const Path &file) {
  const auto has = [](const Path &path, mode_t permission) {
    struct stat status{};
    return stat(path.c_str(), &status) == 0 &&
           (status.st_mode & permission) != 0;
  };
  for (Path folder = file.parent_path(); folder.has_relative_path();
       folder = folder.parent_path())
    if (!has(folder, S_IXOTH))
      return false;
  return has(file, S_IROTH);
}

bool canBePreloaded(const Path &path) {
  return path.string().find_first_of(" :") == std::string::npos;
}

bool canHoldCode(const Path &folder) {
  struct statvfs status{};
  return canBePreloaded(folder) && statvfs(folder.c_str(), &status) == 0 &&
         !(status.f_flag & ST_NOEXEC);
}

} // namespace

Result<Listener> Listener::open() {
  Listener listener;
  std::random_device random;
  listener.name = fmt::format("invivo-{:08x}{:08x}", random(), random());
  if (listener.folder) {
    chmod(listener.folder->path().c_str(), 0711);
    if (const std::string path =
            absolute(listener.folder->path() / listener.name);
        path.size() < sizeof(sockaddr_un::sun_path)) {
      listener.name = path;
      listener.sockets[1] = listenAt(path, false);
      chmod(path.c_str(), 0666);
    }
  }
  listener.sockets[0] = listenAt(listener.name, true);
  if (!listener.sockets[0])
    return fail("cannot open a local socket for the host: {}; capture where "
                "Unix sockets are allowed",
                std::generic_category().message(errno));
  return listener;
}

/// The loader splits LD_PRELOAD at spaces and colons, and root's host may
/// become a user who cannot read the installation.
Result<std::string> Listener::preloadName(const Path &runtime) const {
  std::error_code error;
  if (!exists(runtime, error))
    return fail("'{}' is missing; install invivo again", runtime.string());
  const bool needsCopy = geteuid() == 0 && !canAnyoneRead(runtime) && folder &&
                         canHoldCode(folder->path());
  if (!needsCopy && canBePreloaded(runtime))
    return runtime;
  if (!folder)
    return tl::unexpected(folder.error());
  Path other = absolute(folder->path() / runtime.filename());
  if (!needsCopy)
    create_symlink(runtime, other, error);
  else if (copy_file(runtime, other, error))
    chmod(other.c_str(), 0755);
  if (error)
    return fileError("create", other, error.value());
  return other;
}

Result<>
Listener::invite(const Path &runtime,
                 std::map<std::string, std::string> &environment) const {
  environment[protocol::socketVariable] = fmt::format("{}:{}", geteuid(), name);
  if (const char *inherited = std::getenv("LD_PRELOAD"))
    environment.try_emplace("LD_PRELOAD", inherited);
  // Ours first, so that its malloc is the one that the loader picks.
  std::string &preload = environment["LD_PRELOAD"];
  preload =
      INVIVO_TRY(preloadName(runtime)) + (preload.empty() ? "" : ":") + preload;
  return {};
}

Result<std::optional<Connection>> Listener::accept(int descriptor) const {
  FileDescriptor accepted(accept4(descriptor, nullptr, nullptr, SOCK_CLOEXEC));
  ucred peer{};
  socklen_t size = sizeof peer;
  if (getsockopt(accepted.get(), SOL_SOCKET, SO_PEERCRED, &peer, &size) != 0 ||
      (peer.uid != geteuid() && !isDescendant(peer.pid)))
    return std::nullopt;
  if (peer.uid != geteuid() && programOf(peer.pid).empty())
    return fail(
        "part of the host runs as user {}, whose processes invivo may not look "
        "into; run invivo as that user, or as root with CAP_SYS_PTRACE",
        peer.uid);
  // One stopped process must not hold up the others for good.
  const timeval patience{.tv_sec = 30};
  setsockopt(accepted.get(), SOL_SOCKET, SO_RCVTIMEO, &patience,
             sizeof patience);
  return Connection(std::move(accepted), peer.pid);
}

} // namespace invivo
