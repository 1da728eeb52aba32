#include "capture/image/queries/host_inputs.h"

#include <fcntl.h>
#include <sys/stat.h>

namespace invivo {
namespace {

/// Such as locales, fonts and the user's settings.
bool isOfSystem(const Path &path, const Path &workingFolder) {
  const auto [own, other] = std::ranges::mismatch(path, workingFolder);
  // A project can lie anywhere, as under /usr/src.
  const bool isFarFromWork = std::distance(path.begin(), own) <= 2;
  return std::any_of(
             own, path.end(),
             [](const Path &name) { return name.native().starts_with('.'); }) ||
         (isFarFromWork &&
          std::ranges::any_of(
              std::array{"/usr", "/etc", "/lib", "/lib64", "/var/lib",
                         "/var/cache", "/proc", "/sys", "/dev", "/run", "/nix"},
              [&](const char *folder) { return isUnder(path, folder); }));
}

} // namespace

std::map<std::uint32_t, Path> findPaths(const Surroundings &saved) {
  std::map<std::uint32_t, Path> paths = {{0, "/"}};
  for (std::vector<std::uint32_t> left = {0}; !left.empty();) {
    const std::uint32_t folder = left.back();
    left.pop_back();
    for (const SavedEntry &entry : saved.nodes[folder].entries)
      if (entry.node != noIndex &&
          paths.try_emplace(entry.node, paths[folder] / entry.name).second)
        left.push_back(entry.node);
  }
  return paths;
}

bool isUnder(const Path &path, const Path &folder) {
  return (path / "").native().starts_with((folder / "").native());
}

std::size_t startOfPath(const std::string &word) {
  const std::size_t slash = word.find('/');
  const bool isAbsolute =
      slash != std::string::npos && word.find("://") == std::string::npos &&
      (slash == 0 || (slash == 2 && word.starts_with('-')) ||
       std::string_view("=:,@").find(word[slash - 1]) != std::string::npos);
  return isAbsolute ? slash : word.starts_with('-') ? word.find('=') + 1 : 0;
}

std::vector<HostInput> findHostInputs(const Surroundings &saved,
                                      const ProcessState &process) {
  const std::map<std::uint32_t, Path> paths = findPaths(saved);
  std::vector<HostInput> inputs;
  std::set<std::uint32_t> seen;
  const auto add = [&](std::uint32_t node, const std::string &path,
                       bool isGiven) {
    if (saved.nodes[node].content != noIndex && seen.insert(node).second)
      inputs.push_back({path, node, isGiven});
  };
  // What was read before the start would not fit the rest.
  for (const SavedDescriptor &open : saved.descriptors)
    if (open.offset != 0)
      seen.insert(open.node);
  for (std::size_t i = 1; i < process.command.size(); ++i) {
    const std::string word =
        process.command[i].substr(startOfPath(process.command[i]));
    const SavedNode *node = word.empty() ? nullptr : findSavedNode(saved, word);
    const auto named =
        node ? paths.find(node - saved.nodes.data()) : paths.end();
    if (named != paths.end())
      for (const auto &[number, path] : paths)
        if (number == named->first ||
            (isUnder(path, named->second) &&
             !isOfSystem(path, process.workingFolder)))
          add(number, path, true);
  }
  for (const SavedDescriptor &open : saved.descriptors)
    if ((open.flags & O_ACCMODE) == O_RDONLY || open.number == 0)
      add(open.node, fmt::format("/dev/fd/{}", open.number), true);
  for (const auto &[number, path] : paths)
    if (S_ISREG(saved.nodes[number].status.mode) &&
        !isOfSystem(path, process.workingFolder))
      add(number, path, false);
  return inputs;
}

} // namespace invivo
