// The real host, on changed files and with other options.
#include "capture/image/queries/environment.h"
#include "capture/image/queries/host_inputs.h"
#include "tools/engine/reproducers/reproducers.h"
#include "typesys/inputs/command_line.h"
#include "typesys/inputs/difference.h"

namespace invivo::reproduce {
namespace {

bool isOfKernel(const Path &path) {
  return isUnder(path, "/dev") || isUnder(path, "/proc") ||
         isUnder(path, "/sys");
}

/// A word that the fuzzer has made may only name a plain path, since the script
/// has to lead it into the copy.
bool staysInCopy(const std::string &word) {
  const std::size_t start = startOfPath(word);
  const std::string path = word.substr(start);
  const bool isPlain =
      word.find('/') >= start && !path.starts_with('-') &&
      std::ranges::all_of(path, [](unsigned char letter) {
        return std::isalnum(letter) ||
               std::string_view("/._-").find(letter) != std::string_view::npos;
      });
  return word.find("..") == std::string::npos &&
         (word.find('/') == std::string::npos ||
          (isPlain && (!isOfKernel(path) || path == "/dev/null" ||
                       path.starts_with("/dev/std"))));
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

std::vector<ChangedInput> asWholeInputs(const Subject &subject,
                                        const Texts &data) {
  constexpr std::size_t mostTried = 2;
  const std::vector<HostInput> inputs =
      findHostInputs(subject.saved, subject.start.process);
  std::vector<ChangedInput> changed;
  for (const std::string &bytes : data)
    if (!inputs.empty() && inputs.front().isGiven && changed.size() < mostTried)
      changed.push_back({inputs.front().node, bytes});
  return changed;
}

ChangedRun describeRun(const Subject &subject, const Layout &layout,
                       const Texts &captured, const Texts &fields) {
  const std::vector<HostInput> inputs =
      findHostInputs(subject.saved, subject.start.process);
  ChangedRun run;
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (fields[i] == captured[i])
      continue;
    else if (layout[i].kind == Field::Kind::CommandLine)
      run.command = decodeCommandLine(layout[i], fields[i],
                                      subject.start.process.command);
    else if (const auto input =
                 std::ranges::find(inputs, layout[i].path, &HostInput::path);
             input != inputs.end())
      run.files.push_back({input->node, fields[i]});
  return run;
}

std::optional<FolderFiles> withHost(const Subject &subject,
                                    const ChangedRun &run, bool mayGuess) {
  const Image &image = subject.catalog.image;
  const Surroundings &saved = subject.saved;
  const SecretFinder secrets(image, subject.start);
  const std::map<std::uint32_t, Path> paths = findPaths(saved);
  Script script(subject, true);
  // The host runs in a copy of the files that it read, so that it changes none.
  const auto inCopy = [&](const Path &path) {
    return "\"$work/root\"" + shellWord(path);
  };

  FolderFiles files;
  // By node, as words of the script.
  std::map<std::uint32_t, std::string> changed;
  for (const auto &[node, content] : run.files) {
    const Path name =
        changedFile +
        (files.empty() ? "" : fmt::format("-{}", files.size() + 1));
    files[name] = content;
    changed[node] = fmt::format("\"$here/{}\"", name.filename().string());
  }
  std::string arguments;
  std::set<const SavedNode *> reached;
  const Texts &captured = subject.start.process.command;
  const Path folder = subject.start.process.workingFolder;
  std::vector<Path> named = {folder, subject.project};
  for (const std::string &word :
       std::span(run.command.empty() ? captured : run.command).subspan(1)) {
    if (!secrets.find(word).empty() ||
        (std::ranges::count(captured, word) == 0 && !staysInCopy(word)))
      return std::nullopt;
    const std::size_t start = startOfPath(word);
    Path path = word.substr(start);
    const SavedNode *node =
        path.empty() ? nullptr : findSavedNode(saved, path.native());
    reached.insert(node);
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
  for (const SavedDescriptor &open : saved.descriptors)
    if (changed.contains(open.node) && (open.number == 0 || open.number > 2)) {
      reached.insert(&saved.nodes[open.node]);
      // A program may take another way with a pipe.
      arguments +=
          fmt::format(S_ISFIFO(saved.nodes[open.node].status.mode)
                          ? fmt::runtime(" {}< <(cat {})")
                          : fmt::runtime(" {}<{}"),
                      open.number == 0 ? "" : std::to_string(open.number),
                      changed.at(open.node));
    }
  const SavedDescriptor *standardInput = findSavedDescriptor(saved, 0);
  if (standardInput && !changed.contains(standardInput->node) &&
      saved.nodes[standardInput->node].content != noIndex) {
    files["reproduce/standard-input"] =
        image.contentOf(saved.nodes[standardInput->node]);
    arguments += " <\"$here/standard-input\"";
  } else if (!standardInput || !changed.contains(standardInput->node)) {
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
  const auto isReached = [&](const ChangedInput &input) {
    const Path path = paths.contains(input.node) ? paths.at(input.node) : "";
    return reached.contains(&saved.nodes[input.node]) ||
           (mayGuess &&
            std::ranges::any_of(named, std::bind_front(isUnder, path)));
  };
  if (!std::ranges::all_of(run.files, isReached) ||
      ((!run.files.empty() || !run.command.empty() || run.player.empty()) &&
       std::ranges::any_of(subject.start.files, hasOwnPaths)))
    return std::nullopt;
  if (!run.player.empty()) {
    files["reproduce/peers.c"] = run.player;
    script.compile("\"$here/peers.c\"", {"-xc", "-fno-sanitize=all"});
    script.exportsSymbols = true;
  }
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
    if (changed.contains(node))
      preparation +=
          fmt::format("copy {} {}\n", changed.at(node), inCopy(path));
    else if (isNear && S_ISREG(one.status.mode) && one.content != noIndex)
      preparation +=
          fmt::format("copy {} {}\n", script.word(path), inCopy(path));
    else if (isNear && S_ISDIR(one.status.mode))
      preparation += fmt::format("mkdir -p {}\n", inCopy(path));
  }
  for (const Path &path : std::span(named).subspan(2))
    preparation += fmt::format("mkdir -p {}\n", inCopy(path.parent_path()));
  // An option may well save or clear the user's settings.
  if (!run.command.empty())
    preparation += "export HOME=$work TMPDIR=$work\nunset \"${!XDG_@}\"\n";
  preparation +=
      fmt::format("mkdir -p {0} && cd {0} || exit 2", inCopy(folder));
  files[reproducerScript] = std::move(script).finish(preparation, arguments);
  return files;
}

} // namespace invivo::reproduce
