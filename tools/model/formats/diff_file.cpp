#include "tools/model/formats/diff_file.h"

#include "typesys/support/address.h"
#include "typesys/support/text_file.h"

#include <llvm/ADT/SmallVector.h>
#include <llvm/ADT/StringRef.h>

namespace invivo {
namespace {

using llvm::StringRef;

constexpr std::uint64_t largestDiff = 256 * megabyte;

/// Both programs quote an unusual name as C does, and end a plain one with a
/// tab if anything follows.
std::string pathIn(StringRef text) {
  if (!text.consume_front("\""))
    return text.split('\t').first.rtrim().str();
  constexpr StringRef letters = "abfnrtv";
  constexpr StringRef meanings = "\a\b\f\n\r\t\v";
  std::string path;
  while (!text.empty() && text.front() != '"') {
    const bool isEscaped = text.size() > 1 && text.consume_front("\\");
    std::uint8_t byte = text.front();
    const bool isOctal = isEscaped && !text.take_front(3).getAsInteger(8, byte);
    if (const auto letter = letters.find(text.front());
        isEscaped && letter != StringRef::npos)
      byte = meanings[letter];
    path += static_cast<char>(byte);
    text = text.substr(isOctal ? 3 : 1);
  }
  return path;
}

struct Range {
  std::uint32_t start = 0;
  std::uint32_t count = 1;
};

bool takeRange(StringRef &text, StringRef lead, Range &range) {
  return text.consume_front(lead) && !text.consumeInteger(10, range.start) &&
         !(text.consume_front(",") && text.consumeInteger(10, range.count));
}

class DiffParser {
public:
  DiffParser(const std::string &name, StringRef text) : diff{name} {
    text.consume_back("\n");
    text.split(lines, '\n');
    for (StringRef &line : lines)
      line = line.rtrim('\r');
  }

  Result<Diff> parse() && {
    while (next < lines.size()) {
      const StringRef line = lines[next++];
      if (line.starts_with("\033["))
        return mistake("it has colour codes; make it with --no-color");
      if (line.contains("\r@@ -"))
        return mistake("its lines end in CR alone; save it with LF or CRLF");
      if (line.starts_with("@@@ "))
        return mistake("it is the combined diff of a merge; compare the merge "
                       "with one parent, as git diff HEAD^ does");
      // A diff that only has binary or renamed files has no other lines than
      // these.
      isDiff |= line.starts_with("diff --git ") ||
                line.starts_with("Only in ") ||
                line.starts_with("Binary files ");
      if (line.starts_with("--- ") && peek().starts_with("+++ "))
        INVIVO_TRY(readFile(line));
      else if (line.starts_with("@@ -"))
        return mistake(
            "this hunk follows no file's name, or one that is longer "
            "than it says; make the diff again");
    }
    if (!isDiff && std::ranges::any_of(lines, [](StringRef line) {
          return !line.trim().empty();
        }))
      return fail(
          "'{}' is not a unified diff; make it with git diff or diff -u",
          diff.name);
    return std::move(diff);
  }

private:
  StringRef peek() const { return next < lines.size() ? lines[next] : ""; }

  tl::unexpected<Error> mistake(std::string_view what) const {
    return fail("{}:{}: {}", diff.name, next, what);
  }

  Result<> readFile(StringRef first) {
    isDiff = true;
    ChangedFile file{pathIn(first.substr(4)), pathIn(lines[next++].substr(4))};
    const bool isDeleted = file.newPath == "/dev/null";
    if (!isDeleted && !seen.insert(file.newPath).second)
      return mistake(fmt::format(
          "'{}' is changed a second time, so the first change's lines may have "
          "moved; give one diff of the whole series, as git diff BASE does",
          file.newPath));
    while (peek().starts_with("@@ "))
      INVIVO_TRY(readHunk(file));
    file.lines.erase(0);
    if (!isDeleted && !file.lines.empty())
      diff.files.push_back(std::move(file));
    return {};
  }

  Result<> readHunk(ChangedFile &file) {
    StringRef header = lines[next++];
    Range before;
    Range after;
    if (!takeRange(header, "@@ -", before) || !takeRange(header, " +", after))
      return mistake(
          "the hunk's line numbers cannot be read; make the diff again");
    // "+0,0" is a file that diff -N shows as deleted, or a deletion at the top
    // with no context. Neither has a line beside it.
    const bool hasNoNeighbours = after.start == 0 && after.count == 0;
    // An empty range names the line before it.
    std::uint32_t number = after.start + (after.count == 0 ? 1 : 0);
    bool hasDeleted = false;
    const auto endDeletion = [&] {
      if (std::exchange(hasDeleted, false) && !hasNoNeighbours)
        file.lines.insert({number - 1, number});
    };
    while (before.count > 0 || after.count > 0 || peek().starts_with("\\")) {
      const StringRef line = peek();
      // Editors and mail strip the space of an empty line.
      const char kind = next++ == lines.size() ? '\0'
                        : line.empty()         ? ' '
                                               : line[0];
      const bool isOld = kind == ' ' || kind == '-';
      const bool isNew = kind == ' ' || kind == '+';
      if (kind == '\\')
        continue;
      if (!(isOld || isNew) || (isOld && before.count-- == 0) ||
          (isNew && after.count-- == 0))
        return mistake(
            "the hunk does not have the lines that it says; make the "
            "diff again, with neither edits nor --word-diff");
      if (kind == ' ')
        endDeletion();
      if (kind == '+')
        file.lines.insert(number);
      hasDeleted = kind == '-';
      if (isNew)
        file.text[number++] = line.substr(1);
    }
    endDeletion();
    return {};
  }

  Diff diff;
  llvm::SmallVector<StringRef, 0> lines;
  std::size_t next = 0;
  bool isDiff = false;
  std::set<std::string> seen;
};

} // namespace

Result<Diff> readDiff(const Path &path) {
  const std::string text = INVIVO_TRY(readText(path, largestDiff));
  return DiffParser(path, text).parse();
}

} // namespace invivo
