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

bool isOfSystem(const Path &path) {
  return std::ranges::any_of(
      std::array{"/usr/", "/etc/", "/lib", "/proc/", "/sys/", "/dev/"},
      [&](const char *start) {
        return (path / "").native().starts_with(start);
      });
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
  for (const std::string &word :
       std::span(subject.start.process.command).subspan(1)) {
    const std::size_t value = word.starts_with('-') ? word.find('=') + 1 : 0;
    const std::string path = word.substr(value);
    const SavedNode *node = path.empty() ? nullptr : findSavedNode(saved, path);
    isReached |= node == &saved.nodes[input.node];
    const bool isMoved =
        path.starts_with('/') &&
        (node == &saved.nodes[input.node] || !isOfSystem(path));
    arguments +=
        ' ' + (isMoved ? (value > 0 ? shellWord(word.substr(0, value)) : "") +
                             inCopy(path)
                       : shellWord(secrets.redact(word)));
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
  if (!isReached && (!mayGuess || !paths.contains(input.node) ||
                     std::ranges::any_of(subject.start.files, hasOwnPaths)))
    return std::nullopt;
  for (const auto &[name, content] : files)
    if (!secrets.find(content).empty())
      return std::nullopt;

  const Path folder = subject.start.process.workingFolder;
  std::string preparation =
      "copy() { mkdir -p \"$(dirname \"$2\")\" && cp \"$1\" \"$2\"; }\n";
  for (const auto &[node, path] : paths)
    if (node == input.node)
      preparation += fmt::format("copy \"$here/changed-file\" {} || exit 2\n",
                                 inCopy(path));
    else if (S_ISREG(saved.nodes[node].status.mode) &&
             saved.nodes[node].content != noIndex && !isOfSystem(path))
      preparation +=
          fmt::format("copy {} {}\n", script.word(path), inCopy(path));
    else if (S_ISDIR(saved.nodes[node].status.mode) && !isOfSystem(path) &&
             !folder.native().starts_with(path.native()))
      preparation += fmt::format("mkdir -p {}\n", inCopy(path));
  preparation +=
      fmt::format("mkdir -p {0} && cd {0} || exit 2", inCopy(folder));
  files[reproducerScript] = std::move(script).finish(preparation, arguments);
  return files;
}

} // namespace invivo::reproduce
