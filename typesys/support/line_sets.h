// Sets of source lines.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>

namespace invivo {

/// Line numbers by file.
using Lines = std::map<std::string, std::set<std::uint32_t>>;

inline bool hasLine(const Lines &lines, const std::string &file,
                    std::uint32_t number) {
  const auto found = lines.find(file);
  return found != lines.end() && found->second.contains(number);
}

/// The first and the last of each run of numbers.
inline std::map<std::uint32_t, std::uint32_t>
runsOf(const std::set<std::uint32_t> &numbers) {
  std::map<std::uint32_t, std::uint32_t> runs;
  for (const std::uint32_t number : numbers)
    runs[numbers.contains(number - 1) && !runs.empty() ? runs.rbegin()->first
                                                       : number] = number;
  return runs;
}

inline std::uint64_t countLines(const Lines &lines) {
  std::uint64_t count = 0;
  for (const auto &[file, numbers] : lines)
    count += numbers.size();
  return count;
}

/// Returns how many were new.
inline std::uint64_t mergeLines(Lines &into, const Lines &added) {
  const std::uint64_t before = countLines(into);
  for (const auto &[file, numbers] : added)
    into[file].insert(numbers.begin(), numbers.end());
  return countLines(into) - before;
}

inline void removeLines(Lines &from, const Lines &removed) {
  for (auto &[file, numbers] : from)
    if (const auto found = removed.find(file); found != removed.end())
      std::erase_if(numbers, [&](std::uint32_t number) {
        return found->second.contains(number);
      });
  std::erase_if(from, [](const auto &entry) { return entry.second.empty(); });
}

} // namespace invivo
