#include "capture/image/queries/environment.h"

#include "typesys/support/text.h"

#include <unistd.h>

#include <cstring>
#include <sstream>

namespace invivo {
namespace {

/// This many bytes of a longer value count as a copy of it.
constexpr std::size_t pieceSize = 16;

std::uint64_t keyOf(std::string_view bytes) {
  std::uint64_t key = 0;
  static_assert(sizeof key == SecretFinder::shortest);
  std::memcpy(&key, bytes.data(), sizeof key);
  return key;
}

/// A token in base64 can start with a slash too.
bool isPath(std::string_view value) {
  constexpr std::size_t longestTopFolder = 12;
  const std::string top(value.substr(0, value.find_first_of("/:", 1)));
  return value.starts_with('/') &&
         (access(top.c_str(), F_OK) == 0 ||
          (top.size() > 3 && top.size() <= longestTopFolder &&
           top.find_first_not_of("abcdefghijklmnopqrstuvwxyz_-", 1) ==
               std::string::npos));
}

/// Automake lists all tests in this variable, also within make's flags. Their
/// files have the same names.
std::string withoutTestNames(std::string entry) {
  constexpr std::string_view list = "TEST_LOGS=";
  if (entry.starts_with(list))
    return std::string(list);
  const std::size_t start =
      entry.starts_with("MAKEFLAGS=") ? entry.find(list) : std::string::npos;
  if (start == std::string::npos)
    return entry;
  std::size_t end = start;
  while (end < entry.size() && entry[end] != ' ')
    end += entry[end] == '\\' ? 2 : 1;
  return entry.erase(start, end - start);
}

} // namespace

/// Linux ends the first stack with the arguments, the environment, the
/// program's path and a null word.
Result<std::vector<EnvironmentEntry>>
findEnvironment(const Image &image, const Snapshot &snapshot) {
  const auto stack =
      std::ranges::find(snapshot.mappings, "[stack]", &Mapping::path);
  const AddressRange range =
      stack == snapshot.mappings.end() ? AddressRange() : stack->range;
  std::string bytes = image.read(snapshot, range);
  bytes.resize(bytes.rfind('\0', bytes.find_last_not_of('\0')) + 1);
  std::string arguments(1, '\0');
  for (const std::string &word : snapshot.process.command)
    arguments += word + '\0';
  const std::size_t found = bytes.rfind(arguments);
  if (found == std::string::npos)
    return fail("its environment cannot be found, and so cannot be left out; "
                "capture a host that leaves its first stack alone");
  std::vector<EnvironmentEntry> entries;
  for (std::size_t start = found + arguments.size(); start < bytes.size();) {
    const std::string piece = bytes.c_str() + start;
    const AddressRange place = {range.begin + start,
                                range.begin + start + piece.size() + 1};
    if (const std::size_t equals = piece.find('='); equals != std::string::npos)
      entries.push_back(
          {piece.substr(0, equals), piece.substr(equals + 1), place});
    // The host has split a value in place, or wiped it.
    else if (!entries.empty())
      entries.back().entry.end = place.end;
    start += place.size();
  }
  return entries;
}

SecretFinder::SecretFinder(const Image &image, const Snapshot &snapshot) {
  std::set<std::string> entries = image.project.environment;
  if (const auto own = findEnvironment(image, snapshot))
    for (const EnvironmentEntry &entry : *own)
      entries.insert(entry.name + '=' + entry.value);
  for (const std::string &entry : entries)
    addEntry(entry);
  // Test runners keep the names of their programs in variables.
  if (!snapshot.process.command.empty())
    makePublic(snapshot.process.command.front());
}

SecretFinder::SecretFinder(std::string_view environment) {
  std::istringstream entries{std::string(environment)};
  for (std::string entry; std::getline(entries, entry, '\0');)
    addEntry(entry);
}

void SecretFinder::addEntry(const std::string &entry) {
  if (const std::size_t equals = entry.find('='); equals != std::string::npos)
    add(entry.substr(0, equals), withoutTestNames(entry).substr(equals + 1));
}

void SecretFinder::add(const std::string &name, const std::string &value) {
  if (value.size() < shortest || isPath(value) || name.starts_with("LC_") ||
      name == "LANG" || name == "TERM" || name == "TZ" || name == "_")
    return;
  // Also as a report shows it.
  const std::string literal = quoted(value, value.size());
  for (const std::string &form :
       std::set{value, literal.substr(1, literal.size() - 2)}) {
    const std::size_t size = std::min(form.size(), pieceSize);
    for (std::size_t at = 0; at + size <= form.size(); ++at)
      // A run of one or two bytes is found anywhere.
      if (std::string bytes = form.substr(at, size);
          std::set(bytes.begin(), bytes.end()).size() > 2)
        pieces.emplace(keyOf(bytes), Piece{bytes, name});
  }
}

SecretFinder::Pieces::const_iterator
SecretFinder::findAtStart(std::string_view bytes) const {
  // Most of memory is zeros and pointers.
  if (bytes.size() < shortest || bytes[0] == 0 || bytes[shortest - 1] == 0)
    return pieces.end();
  const auto [first, end] = pieces.equal_range(keyOf(bytes));
  const auto found = std::find_if(first, end, [&](const auto &entry) {
    return bytes.starts_with(entry.second.bytes);
  });
  return found == end ? pieces.end() : found;
}

void SecretFinder::makePublic(std::string_view bytes) {
  for (; !bytes.empty(); bytes.remove_prefix(1))
    for (auto piece = findAtStart(bytes); piece != pieces.end();
         piece = findAtStart(bytes))
      pieces.erase(piece);
}

std::vector<SecretFinder::Copy>
SecretFinder::find(std::string_view bytes) const {
  std::vector<Copy> copies;
  for (std::size_t at = 0; at < bytes.size(); ++at) {
    const auto found = findAtStart(bytes.substr(at));
    if (found == pieces.end())
      continue;
    const Piece &piece = found->second;
    if (copies.empty() || at >= copies.back().start + copies.back().size)
      copies.push_back({at, 0, piece.name});
    Copy &last = copies.back();
    last.size = std::max(last.size, at + piece.bytes.size() - last.start);
  }
  return copies;
}

std::string SecretFinder::redact(std::string text) const {
  std::vector<Copy> copies = find(text);
  std::ranges::reverse(copies);
  for (const Copy &copy : copies)
    text.replace(copy.start, copy.size, '$' + copy.name);
  return text;
}

} // namespace invivo
