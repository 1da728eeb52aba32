// The real host, on a changed file.
#include "capture/image/queries/environment.h"
#include "tools/engine/reproducers/reproducers.h"
#include "typesys/inputs/difference.h"

namespace invivo::reproduce {
namespace {

/// Of the saved files and folders that have one, by node.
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

bool isOfKernel(const Path &path) {
  return isUnder(path, "/dev") || isUnder(path, "/proc") ||
         isUnder(path, "/sys");
}

/// Where a path starts in an argument such as --output=/a or -o/a.
std::size_t startOfPath(const std::string &word) {
  const std::size_t slash = word.find('/');
  const bool isAbsolute =
      slash != std::string::npos && word.find("://") == std::string::npos &&
      (slash == 0 || (slash == 2 && word.starts_with('-')) ||
       std::string_view("=:,@").find(word[slash - 1]) != std::string::npos);
  return isAbsolute ? slash : word.starts_with('-') ? word.find('=') + 1 : 0;
}

} // namespace

std::vector<ChangedInput> findChangedInputs(const Subject &subject,
                                            const Layout &layout,
                                            const Texts &captured,
                                            const Texts &fields) {
  constexpr std::size_t mostTried = 3;
  std::optional<std::size_t> changed;
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (fields[i] != captured[i] &&
        (changed.has_value() || !layout[i].hasContent()))
      return {};
    else if (fields[i] != captured[i])
      changed = i;
  const std::size_t index = changed.value_or(0);
  if (layout.empty() || !layout[index].hasContent())
    return {};

  // A file that is the data comes before one that only holds it.
  std::multimap<std::size_t, ChangedInput> ranked;
  for (const SavedNode &node : subject.saved.nodes) {
    const std::string content =
        node.content == noIndex ? "" : subject.catalog.image.contentOf(node);
    const auto place = findStretch(content, captured[index]);
    if (!place)
      continue;
    const auto [at, size] = *place;
    const auto number =
        static_cast<std::uint32_t>(&node - subject.saved.nodes.data());
    const std::string start = content.substr(0, at) + fields[index];
    ranked.insert({content.size() - size, {number, start}});
    if (at + size < content.size())
      ranked.insert(
          {content.size() - size, {number, start + content.substr(at + size)}});
  }
  std::vector<ChangedInput> inputs;
  for (auto &[rest, input] : ranked)
    if (inputs.size() < mostTried)
      inputs.push_back(std::move(input));
  return inputs;
}

std::optional<FolderFiles> withHost(const Subject &subject,
                                    const ChangedInput &input, bool mayGuess) {
  const Image &image = subject.catalog.image;
  const Surroundings &saved = subject.saved;
  const SecretFinder secrets(image, subject.start);
  const std::map<std::uint32_t, Path> paths = findPaths(saved);
  Script script(subject, true);
  // The host runs in a copy of the files that it read, so that it changes none.
  const auto inCopy = [&](const Path &path) {
    return "\"$work/root\"" + shellWord(path);
  };

  FolderFiles files = {{changedFile, input.content}};
  std::string arguments;
  bool isReached = false;
  const Path folder = subject.start.process.workingFolder;
  std::vector<Path> named = {folder, subject.project};
  for (const std::string &word :
       std::span(subject.start.process.command).subspan(1)) {
    if (!secrets.find(word).empty())
      return std::nullopt;
    const std::size_t start = startOfPath(word);
    Path path = word.substr(start);
    const SavedNode *node =
        path.empty() ? nullptr : findSavedNode(saved, path.native());
    isReached |= node == &saved.nodes[input.node];
    // The copy has no links.
    if (const auto real =
            node ? paths.find(node - saved.nodes.data()) : paths.end();
        real != paths.end() &&
        real->second / "" != (folder / path / "").lexically_normal())
      path = real->second;
    if (node || path.is_absolute())
      named.push_back((folder / path).lexically_normal());
    if (!path.is_absolute() || isOfKernel(path)) {
      arguments += ' ' + shellWord(word);
      continue;
    }
    arguments += ' ' + (start > 0 ? shellWord(word.substr(0, start)) : "") +
                 inCopy(path);
  }
  const SavedDescriptor *standardInput = findSavedDescriptor(saved, 0);
  if (standardInput && standardInput->node == input.node) {
    isReached = true;
    arguments += " <\"$here/changed-file\"";
  } else if (standardInput &&
             saved.nodes[standardInput->node].content != noIndex) {
    files["reproduce/standard-input"] =
        image.contentOf(saved.nodes[standardInput->node]);
    arguments += " <\"$here/standard-input\"";
  } else {
    arguments += " </dev/null";
  }
  // A path that is compiled in would lead to the original.
  const auto hasOwnPaths = [&](const LoadedFile &file) {
    return std::ranges::any_of(subject.catalog.notesOf(file.source).options,
                               [&](const std::string &option) {
                                 return option.starts_with("-D") &&
                                        option.find(subject.project.native()) !=
                                            std::string::npos;
                               });
  };
  if ((!isReached &&
       (!mayGuess ||
        !isUnder(paths.contains(input.node) ? paths.at(input.node) : "",
                 subject.project))) ||
      std::ranges::any_of(subject.start.files, hasOwnPaths))
    return std::nullopt;
  for (const auto &[name, content] : files)
    if (!secrets.find(content).empty())
      return std::nullopt;

  std::string preparation = "copy() { mkdir -p \"$(dirname \"$2\")\" && cp "
                            "\"$1\" \"$2\" || exit 2; }\n";
  for (const auto &[node, path] : paths) {
    const SavedNode &one = saved.nodes[node];
    // Only what is named, or lies near, can be reached within the copy.
    const bool isNear =
        !isOfKernel(path) && std::ranges::any_of(named, [&](const Path &own) {
          return own != own.root_path() && isUnder(path, own);
        });
    if (node == input.node)
      preparation +=
          fmt::format("copy \"$here/changed-file\" {}\n", inCopy(path));
    else if (isNear && S_ISREG(one.status.mode) && one.content != noIndex)
      preparation +=
          fmt::format("copy {} {}\n", script.word(path), inCopy(path));
    else if (isNear && S_ISDIR(one.status.mode))
      preparation += fmt::format("mkdir -p {}\n", inCopy(path));
  }
  for (const Path &path : std::span(named).subspan(2))
    preparation += fmt::format("mkdir -p {}\n", inCopy(path.parent_path()));
  preparation +=
      fmt::format("mkdir -p {0} && cd {0} || exit 2", inCopy(folder));
  files[reproducerScript] = std::move(script).finish(preparation, arguments);
  return files;
}

} // namespace invivo::reproduce
