#include "typesys/support/suggestions.h"

#include "typesys/support/text.h"

#include <llvm/ADT/StringRef.h>

#include <set>

namespace invivo {

std::string suggest(const std::string &typed,
                    const std::vector<std::string> &names) {
  constexpr std::size_t mostSuggestions = 4;
  const unsigned farthest = std::max<unsigned>(2, typed.size() / 3);
  std::set<std::pair<unsigned, std::string>> near;
  for (const llvm::StringRef whole : names) {
    const llvm::StringRef base = whole.substr(whole.rfind(':') + 1);
    unsigned distance =
        std::min(whole.edit_distance_insensitive(typed, true, farthest),
                 base.edit_distance_insensitive(typed, true, farthest));
    if (typed.size() > 3 && whole.contains_insensitive(typed))
      distance = std::min(distance, farthest);
    if (distance <= farthest)
      near.emplace(distance, whole);
  }
  std::vector<std::string> shown;
  for (const auto &[distance, name] : near)
    if (shown.size() < mostSuggestions)
      shown.push_back("'" + name + "'");
  return near.empty() ? "" : "did you mean " + joined(shown, " or ") + "?";
}

std::string offer(const std::string &typed,
                  const std::vector<std::string> &names) {
  constexpr std::size_t mostListed = 12;
  if (names.empty())
    return "it has none";
  std::string near = suggest(typed, names);
  if (!near.empty() && names.size() > mostListed)
    return near;
  std::vector<std::string> listed = names;
  if (names.size() > mostListed) {
    listed.resize(mostListed);
    listed.emplace_back("...");
  }
  return near + (near.empty() ? "" : " Or ") + "choose from: " + joined(listed);
}

} // namespace invivo
