#include "capture/collector/code/library_scope.h"
#include "capture/image/queries/environment.h"
#include "capture/image/queries/native_symbols.h"
#include "tools/engine/reproducers/checker.h"
#include "tools/engine/reproducers/reproducers.h"
#include "typesys/support/installation.h"

#include <llvm/Config/llvm-config.h>

namespace invivo::reproduce {
namespace {

constexpr const char *scriptText = R"sh(#!/usr/bin/env bash
# Builds the library with Clang's sanitizers, and shows this fault:
# {title}
#
# Exits with 1 if it is there, with 0 if not, and with 2 if the build fails.
# PROJECT names another copy of the folder in $captured, and CLANG a compiler.
set -u
here=$(cd "$(dirname "${{BASH_SOURCE[0]}}")" && pwd)
captured={project}
project=$(cd "${{PROJECT:-$captured}}" && pwd) || exit 2
clang=${{CLANG:-$(command -v clang-{version} || command -v {clang} || echo clang)}}
work=$(mktemp -d) || exit 2
trap 'rm -rf "$work"' EXIT
{beforeBuild}checks=({checks})

count=0
compile() {{
  ((++count <= $(nproc))) || wait -n
  "$clang" -c -g -Wno-everything -ffunction-sections -fdata-sections "${{checks[@]}}" \
    "${{options[@]}}" "$1" -o "$work/$count.o" || touch "$work/failed" &
}}
libraries=()
link() {{
  [[ ! -e $1 ]] || libraries+=(-Xlinker --as-needed "$1" -Xlinker -rpath -Xlinker "${{1%/*}}")
}}
{builds}{libraries}wait
[[ ! -e $work/failed ]] || exit 2
"$clang" {driver}"${{checks[@]}}" -Wl,--gc-sections,--allow-multiple-definition \
  "$work"/*.o "${{libraries[@]}}" -lm -o "$work/program" || exit 2

{preparation}
# The program's own statuses say nothing: it may now turn the input down.
{beforeRun}{launcher}"$work/program"{arguments}
{test} && exit 1
echo "The fault did not happen." >&2
)sh";

} // namespace

bool Subject::knowsOptions() const {
  return std::ranges::none_of(start.files, [&](const LoadedFile &file) {
    return catalog.notesOf(file.source).options.empty();
  });
}

Script::Script(const Subject &subject, bool buildsHost) : subject(subject) {
  const Image &image = subject.catalog.image;
  const HostCode host = hostCodeOf(image);
  std::set<std::uint32_t> seen;
  for (const LoadedFile &file : subject.start.files)
    if (const std::string &path = image.sourceFiles[file.source].path;
        (buildsHost || !host.hasFile(path)) && seen.insert(file.source).second)
      compile(word(path), subject.catalog.notesOf(file.source).options);
}

std::string Script::word(const std::string &text) const {
  const std::string &root = subject.project.native();
  const std::size_t at = text.find(root);
  if (root.size() < 2 || at == std::string::npos ||
      (at + root.size() < text.size() && text[at + root.size()] != '/'))
    return shellWord(text);
  const auto part = [](const std::string &own) {
    return own.empty() ? "" : shellWord(own);
  };
  return part(text.substr(0, at)) + "\"$project\"" +
         part(text.substr(at + root.size()));
}

void Script::compile(const std::string &source, const Texts &options) {
  if (options != std::exchange(lastOptions, options)) {
    const SecretFinder secrets(subject.catalog.image, subject.start);
    Texts words;
    for (const std::string &option : options)
      words.push_back(
          word(option.starts_with("-D") ? secrets.redact(option) : option));
    builds += fmt::format("options=({})\n", joined(words, " "));
  }
  hasCxx |= options.front() == "-xc++";
  builds += fmt::format("compile {}\n", source);
}

std::string Script::finish(const std::string &preparation,
                           const std::string &arguments) && {
  const Snapshot &start = subject.start;
  std::string libraries;
  std::string standardLibrary;
  Parts parts;
  for (std::uint32_t i = 1; i < start.modules.size(); ++i) {
    const LoadedModule &module = start.modules[i];
    const std::string name = Path(module.path).filename();
    if (name.starts_with("libc++.so"))
      standardLibrary = " -stdlib=libc++";
    hasCxx |= name.starts_with("libstdc++") || !standardLibrary.empty();
    if (isSystem(module))
      continue;
    // Those with bitcode too, for any part of them that has none. Another
    // checkout need not have built them.
    libraries += fmt::format("link {}\n", word(module.path));
    parts.hasLibraryWithoutBitcode |=
        std::ranges::count(start.files, i, &LoadedFile::module) == 0;
  }
  parts.hasCxx = hasCxx;
  const Checker checker = chooseChecker(subject.finding, parts);
  return fmt::format(
      scriptText, fmt::arg("title", printable(titleOf(subject.finding))),
      fmt::arg("project", shellWord(subject.project)),
      fmt::arg("version", LLVM_VERSION_MAJOR),
      fmt::arg("clang", shellWord(clangPath())),
      fmt::arg("beforeBuild", checker.beforeBuild),
      fmt::arg("checks", checker.flags + standardLibrary),
      fmt::arg("builds", builds),
      fmt::arg("driver", std::string(hasCxx ? "--driver-mode=g++ " : "") +
                             (exportsSymbols ? "-rdynamic " : "")),
      fmt::arg("libraries", libraries), fmt::arg("preparation", preparation),
      fmt::arg("beforeRun", checker.beforeRun),
      fmt::arg("launcher", checker.launcher), fmt::arg("arguments", arguments),
      fmt::arg("test", checker.test));
}

} // namespace invivo::reproduce
