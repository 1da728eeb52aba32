// The manual's examples, as its readers would type them.
#include "test/support/catch.h"
#include "test/support/workspace.h"

#include <regex>

namespace invivo::test {
namespace {

struct Example {
  std::string command;
  std::string output;
};

Path manualFolder() { return Path(INVIVO_SOURCE_DIR) / "docs"; }

std::string textOf(const Path &page) {
  return valueOf(readFile(page, megabyte));
}

/// The commands of the page's `console` blocks.
std::vector<Example> examplesIn(const Path &page) {
  std::vector<Example> examples;
  std::istringstream lines(textOf(page));
  bool isConsole = false;
  for (std::string line; std::getline(lines, line);)
    if (line.starts_with("```"))
      isConsole = line == "```console";
    else if (isConsole && line.starts_with("$ "))
      examples.push_back({line.substr(2)});
    else if (isConsole)
      examples.back().output += line == "…" ? line : line + '\n';
  return examples;
}

/// In `shown`, an ellipsis stands for any text.
bool isShownAs(std::string_view text, std::string_view shown) {
  constexpr std::string_view gap = "…";
  const std::size_t end = shown.find(gap);
  if (end == std::string_view::npos)
    return text == shown;
  if (!text.starts_with(shown.substr(0, end)))
    return false;
  for (std::size_t start = end; start <= text.size(); ++start)
    if (isShownAs(text.substr(start), shown.substr(end + gap.size())))
      return true;
  return false;
}

std::vector<Path> allPages() {
  std::vector<Path> pages = {manualFolder() / "../README.md",
                             manualFolder() / "../CHANGELOG.md"};
  for (const Path &file : listFiles(manualFolder()))
    if (file.extension() == ".md")
      pages.push_back(file);
  return pages;
}

/// As GitHub makes them from the headings.
std::set<std::string> anchorsIn(const Path &page) {
  std::set<std::string> anchors;
  std::istringstream lines(textOf(page));
  for (std::string line; std::getline(lines, line);) {
    if (!line.starts_with('#'))
      continue;
    std::string anchor;
    for (const unsigned char letter : line.substr(line.find(' ') + 1))
      if (std::isalnum(letter) || letter == ' ' || letter == '-')
        anchor += letter == ' ' ? '-' : static_cast<char>(std::tolower(letter));
    anchors.insert(anchor);
  }
  return anchors;
}

} // namespace

TEST_CASE("the manual's commands print what it shows") {
  std::size_t commands = 0;
  for (const Path &page : allPages()) {
    const std::vector<Example> examples = examplesIn(page);
    if (examples.empty())
      continue;
    const Workspace space;
    space.expect(0, "rm -- *; cp \"$SOURCE\"/tools/demo/* .");
    space.writeExamples(page.lexically_relative(manualFolder()));
    for (const auto &[command, shown] : examples) {
      const int status = command.ends_with("# exits with 1") ? 1 : 0;
      std::string output = space.expect(status, "exec 2>&1; " + command).out;
      if (!output.empty() && !output.ends_with('\n'))
        output += '\n';
      INFO(page << " shows:\n$ " << command << '\n'
                << shown << "\nIt prints:\n"
                << output << "\nFor a changed --help, run tools/dev docs.");
      CHECK(isShownAs(output, shown));
      ++commands;
    }
  }
  CHECK(commands > 40);
}

TEST_CASE("the manual's links lead to headings, and its index has every page") {
  const std::regex link(R"(\]\(([\w./-]*)(#([\w-]+))?\))");
  const std::string index = textOf(manualFolder() / "README.md");
  for (const Path &page : allPages()) {
    const std::string text = textOf(page);
    for (std::sregex_iterator match(text.begin(), text.end(), link), end;
         match != end; ++match) {
      const Path target =
          match->length(1) == 0 ? page : page.parent_path() / match->str(1);
      INFO(page << ' ' << match->str());
      REQUIRE(exists(target));
      if (match->length(3) > 0)
        CHECK(anchorsIn(target).contains(match->str(3)));
    }
    if (page.filename() != "README.md")
      CHECK_THAT(index,
                 contains(page.lexically_relative(manualFolder()).string()));
  }
}

} // namespace invivo::test
