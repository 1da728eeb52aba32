// A small program that makes the public calls.
#include "capture/collector/code/library_scope.h"
#include "tools/engine/reproducers/reproducers.h"
#include "typesys/support/installation.h"
#include "typesys/support/subprocess.h"
#include "typesys/synthesis/program_helpers.h"

#include <sys/mman.h>
#include <unistd.h>

namespace invivo::reproduce {
namespace {

class ProgramWriter {
public:
  ProgramWriter(const Subject &subject, const PublicCalls &calls)
      : subject(subject), calls(calls) {
    options = {calls.isCxx ? "-xc++" : "-xc"};
    const Image &image = subject.catalog.image;
    const HostCode host = hostCodeOf(image);
    for (const LoadedFile &file : subject.start.files)
      if (host.hasFile(image.sourceFiles[file.source].path)) {
        const SourceNotes &notes = subject.catalog.notesOf(file.source);
        takeOptions(notes);
        for (const auto &[header, through] : notes.inclusions)
          if (header == through &&
              Path(header).extension().native().starts_with(".h") &&
              !host.hasFile(header))
            addOnce(hostsHeaders, header);
      }
    for (const synthesis::Driver *driver : calls.drivers) {
      takeOptions(
          subject.catalog.notesOf(subject.start.files[driver->file].source));
      addOnce(headers, subject.headerOf(*driver));
    }
  }

  /// A header may need those that the host includes before it.
  std::string write(bool includesAsHost) {
    std::string text =
        fmt::format("/* {} */\n", printable(subject.finding.kind));
    for (const char *name :
         {"fcntl.h", "stdint.h", "stdio.h", "stdlib.h", "string.h"})
      text += fmt::format("#include <{}>\n", name);
    text += '\n';
    Texts all = includesAsHost ? hostsHeaders : Texts();
    for (const std::string &header : headers)
      addOnce(all, header);
    for (const std::string &header : all)
      text += fmt::format("#include \"{}\"\n", spell(header));
    Texts scopes;
    for (const synthesis::Driver *driver : calls.drivers) {
      std::string scope = driver->function;
      for (int level = driver->isMethod ? 2 : 1; level > 0; --level)
        scope.resize(
            scope.rfind("::") == std::string::npos ? 0 : scope.rfind("::"));
      if (!scope.empty() && driver->isMethod)
        addOnce(scopes, fmt::format("using namespace {};\n", scope));
    }
    text += '\n' + joined(scopes, "") +
            synthesis::programHelpers(calls.statements) + "int main(void) {\n";
    for (const std::string &statement : calls.statements)
      text += "  " + statement + '\n';
    // After a return, a sanitizer would take the variables' blocks for leaks.
    return text + "  exit(0);\n}\n";
  }

  Texts options;

private:
  static void addOnce(Texts &texts, const std::string &text) {
    if (std::ranges::count(texts, text) == 0)
      texts.push_back(text);
  }

  void takeOptions(const SourceNotes &notes) {
    for (const std::string &option : notes.options)
      if (!option.starts_with("-x") &&
          (!option.starts_with("-std=") ||
           (calls.isCxx && notes.options.front() == "-xc++")))
        addOnce(options, option);
  }

  /// As short as a folder of the search allows.
  std::string spell(const Path &header) {
    std::string shortest;
    for (const std::string &option : options)
      if (const std::size_t at = option.find('/');
          at != std::string::npos && !option.starts_with("-D"))
        if (const std::string name =
                header.lexically_relative(option.substr(at));
            !name.starts_with('.') &&
            (shortest.empty() || name.size() < shortest.size()))
          shortest = name;
    if (!shortest.empty())
      return shortest;
    if (header.native().starts_with("/usr/include/"))
      return header;
    options.push_back("-I" + header.parent_path().native());
    return header.filename();
  }

  const Subject &subject;
  const PublicCalls &calls;
  Texts headers;
  Texts hostsHeaders;
};

/// Empty if it compiles.
Result<std::string> findCompileError(const std::string &text,
                                     const Texts &options) {
  const FileDescriptor source(memfd_create("invivo-program", MFD_CLOEXEC));
  const FileDescriptor errors(memfd_create("invivo-log", MFD_CLOEXEC));
  if (!writeAll(source.get(), text))
    return fail("there is no memory to hold it");
  lseek(source.get(), 0, SEEK_SET);
  Subprocess::Options check{
      .command = {clangPath(), "-fsyntax-only", "-w", "-ferror-limit=1"},
      .descriptors = {{STDIN_FILENO, source.get()},
                      {STDERR_FILENO, errors.get()}}};
  check.command.insert(check.command.end(), options.begin(), options.end());
  check.command.emplace_back("-");
  if (INVIVO_TRY(Subprocess::start(check)).wait() == 0)
    return "";
  lseek(errors.get(), 0, SEEK_SET);
  const std::string said =
      INVIVO_TRY(readAll(errors.get(), "its errors", megabyte));
  const std::size_t at = std::min(said.find("error: "), said.size());
  return at == said.size() ? "Clang failed"
                           : said.substr(at, said.find('\n', at) - at);
}

} // namespace

std::string Subject::headerOf(const synthesis::Driver &driver) const {
  const auto &all =
      catalog.notesOf(start.files[driver.file].source).declarations;
  const auto found = all.find(driver.id.linkageName);
  return found == all.end() ? "" : found->second.header;
}

Result<FolderFiles> withProgram(const Subject &subject,
                                const PublicCalls &calls) {

  const std::string name = calls.isCxx ? "calls.cpp" : "calls.c";
  ProgramWriter writer(subject, calls);
  std::string problem;
  for (const bool includesAsHost : {false, true}) {
    const std::string text = writer.write(includesAsHost);

    const std::string error =
        INVIVO_TRY(findCompileError(text, writer.options));
    problem = problem.empty() ? error : problem;
    if (!error.empty())
      continue;
    Script script(subject, false);
    script.compile("\"$here\"/" + name, writer.options);
    return FolderFiles{
        {Path("reproduce") / name, text},
        {reproducerScript,
         std::move(script).finish("cd \"$work\" || exit 2", " </dev/null")}};
  }
  return fail("a program with its calls does not compile ({})", problem);
}

} // namespace invivo::reproduce
