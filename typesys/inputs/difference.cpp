#include "typesys/inputs/difference.h"

#include <algorithm>
#include <unordered_map>

namespace invivo {
namespace {

/// This many equal bytes end a hunk.
constexpr std::size_t anchorSize = 4;

std::size_t commonPrefix(std::string_view first, std::string_view second) {
  return std::ranges::mismatch(first, second).in1 - first.begin();
}

/// Compares byte by byte, and puts any change of length at the end.
std::vector<Hunk> byPosition(std::string_view original,
                             std::string_view changed) {
  std::vector<Hunk> hunks;
  const auto add = [&](const Hunk &hunk) {
    if (hunks.empty() || hunks.back().at + hunks.back().removed != hunk.at)
      hunks.push_back({hunk.at});
    hunks.back().removed += hunk.removed;
    hunks.back().inserted += hunk.inserted;
  };
  const std::size_t shared = std::min(original.size(), changed.size());
  for (std::size_t i = 0; i < shared; ++i)
    if (original[i] != changed[i])
      add({i, 1, {changed[i]}});
  if (original.size() != changed.size())
    add({shared, original.size() - shared,
         std::string(changed.substr(shared))});
  return hunks;
}

/// After each mismatch, goes on from the nearest anchor that both have.
std::vector<Hunk> byAnchors(std::string_view original,
                            std::string_view changed) {
  const std::size_t prefix = commonPrefix(original, changed);
  while (std::min(original.size(), changed.size()) > prefix &&
         original.back() == changed.back()) {
    original.remove_suffix(1);
    changed.remove_suffix(1);
  }
  std::unordered_map<std::string_view, std::vector<std::size_t>> anchors;
  for (std::size_t i = prefix; i + anchorSize <= original.size(); ++i)
    anchors[original.substr(i, anchorSize)].push_back(i);

  std::vector<Hunk> hunks;
  for (std::size_t at = prefix, from = prefix;
       at < original.size() || from < changed.size();) {
    std::size_t removed = original.size() - at;
    std::size_t inserted = changed.size() - from;
    for (std::size_t skip = 0;
         skip < removed + inserted && from + skip < changed.size(); ++skip) {
      const auto places = anchors.find(changed.substr(from + skip, anchorSize));
      if (places == anchors.end())
        continue;
      const auto next = std::ranges::lower_bound(places->second, at);
      if (next != places->second.end() &&
          *next - at + skip < removed + inserted) {
        removed = *next - at;
        inserted = skip;
      }
    }
    hunks.push_back({at, removed, std::string(changed.substr(from, inserted))});
    const std::size_t equal = commonPrefix(original.substr(at + removed),
                                           changed.substr(from + inserted));
    at += removed + equal;
    from += inserted + equal;
  }
  return hunks;
}

} // namespace

std::vector<Hunk> findHunks(std::string_view original,
                            std::string_view changed) {
  std::vector<Hunk> positional = byPosition(original, changed);
  // The anchors take some 50 times the memory of their text.
  constexpr std::size_t longestAnchored = 4 << 20;
  if (original.size() > longestAnchored)
    return positional;
  std::vector<Hunk> anchored = byAnchors(original, changed);
  return weightOf(anchored) < weightOf(positional) ? anchored : positional;
}

std::optional<std::pair<std::size_t, std::size_t>>
findStretch(std::string_view whole, std::string_view part) {
  constexpr std::size_t enough = 16;
  std::size_t at = whole.find(part);
  if (at == std::string_view::npos)
    at = whole.find(part.substr(0, enough));
  if (part.empty() || at == std::string_view::npos)
    return std::nullopt;
  const std::string_view rest = whole.substr(at);
  return std::pair(at, std::ranges::mismatch(rest, part).in2 - part.begin());
}

std::string applyHunks(std::string_view original, std::span<const Hunk> hunks) {
  std::string changed;
  std::size_t done = 0;
  for (const Hunk &hunk : hunks) {
    changed.append(original.substr(done, hunk.at - done)).append(hunk.inserted);
    done = hunk.at + hunk.removed;
  }
  return changed.append(original.substr(done));
}

std::size_t weightOf(std::span<const Hunk> hunks) {
  std::size_t weight = 0;
  for (const Hunk &hunk : hunks)
    weight += 1 + hunk.inserted.size() +
              (hunk.removed == hunk.inserted.size() ? 0 : 1);
  return weight;
}

} // namespace invivo
