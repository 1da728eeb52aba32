#include "tools/engine/reports/html.h"
#include "tools/model/formats/campaign_files.h"

#include <llvm/ADT/StringExtras.h>

namespace invivo {
namespace {

constexpr std::uint64_t largestFile = 16 * megabyte;
/// Beyond this, a browser would struggle with the page.
constexpr std::uint64_t mostBytes = 48 * megabyte;

std::size_t countIn(const Lines &lines, const std::string &file) {
  return lines.contains(file) ? lines.at(file).size() : 0;
}

Result<std::string> readSource(const FolderResults &results,
                               const std::string &file) {
  if (std::error_code ignored; !std::filesystem::is_regular_file(file, ignored))
    return fail("The file is not on this machine.");
  std::string text = INVIVO_TRY(readFile(file, largestFile));
  if (isOtherSource(results.stored, file, text))
    return fail("The file has changed since it was compiled, so its lines are "
                "not shown.");
  return text;
}

} // namespace

std::string SourceListing::anchorOf(const std::string &file,
                                    std::uint32_t line) const {
  const Lines &total = results.stored.total;
  return fmt::format("f{}-{}", std::distance(total.begin(), total.find(file)),
                     line);
}

std::string SourceListing::link(const std::string &file, std::uint32_t line) {
  std::string text = fmt::format("{}:{}", escapeHtml(shortName(file)), line);
  if (!results.stored.total.contains(file))
    return text;
  linked[file].insert(line);
  return fmt::format(R"(<a href="#{}">{}</a>)", anchorOf(file, line), text);
}

std::string SourceListing::listLines(const std::string &file,
                                     std::string_view text) const {
  if (text.starts_with("\xef\xbb\xbf"))
    text.remove_prefix(3);
  std::string html = R"(<pre class="source">)";
  for (std::uint32_t line = 1; !text.empty(); ++line) {
    // As Clang counts lines.
    const std::size_t end = std::min(text.find_first_of("\r\n"), text.size());
    html += "<span";
    if (hasLine(linked, file, line))
      html += fmt::format(R"( id="{}")", anchorOf(file, line));
    if (hasLine(results.stored.total, file, line))
      html += hasLine(results.stored.captured, file, line) ? " class=c"
              : hasLine(results.reached, file, line)       ? " class=g"
                                                           : " class=u";
    html += '>' + escapeHtml(text.substr(0, end)) + "</span>";
    text.remove_prefix(std::min(
        end + (text.substr(end).starts_with("\r\n") ? 2 : 1), text.size()));
  }
  return html + "</pre>";
}

std::string SourceListing::toHtml() const {
  std::string html;
  for (const auto &[file, lines] : results.stored.total) {
    const std::size_t captured = countIn(results.stored.captured, file);
    const std::size_t reached = countIn(results.reached, file);
    const std::size_t unreached =
        lines.size() - std::min(reached, lines.size());
    const auto text =
        html.size() < mostBytes
            ? readSource(results, file)
            : fail("The page has reached its limit of {} MB; see lcov.info.",
                   mostBytes / megabyte);
    html += fmt::format(
        R"(<details class="file"{5}><summary><code>{0}</code><span class="n">{1}</span>)"
        R"(<span class="n">{2}</span><span class="n">{3}</span><span class="bar">)"
        R"(<i class=c style="flex:{1}"></i><i class=g style="flex:{2}"></i>)"
        R"(<i class=u style="flex:{3}"></i></span></summary>{4}</details>)"
        "\n",
        escapeHtml(shortName(file)), captured, reached - captured, unreached,
        text ? listLines(file, *text)
             : fmt::format("<p>{}</p>", escapeHtml(text.error().message)),
        results.stored.total.size() == 1 ? " open" : "");
  }
  return html;
}

} // namespace invivo
