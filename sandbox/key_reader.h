// Takes the keys' values from where an execution has left them. The work grows
// with the functions that ran, not with the program.
#pragma once

#include "sandbox/checks/waypoint_records.h"
#include "sandbox/waypoints/pool.h"

namespace invivo::sandbox {

struct Reading {
  waypoints::Traits traits;
  /// A numbered key counts once it is used, even at 0.
  bool countsZero = false;
  /// Values that would not change these are left out, where that is quick to
  /// tell. Empty for all.
  std::span<const Word> aggregates;
  std::vector<KeyValue> values;
  /// For a sum, its greatest part, whose site is reported as the sum's.
  Word greatestPart = 0;
};

class KeyReader {
public:
  /// `code` outlives this.
  explicit KeyReader(const LinkedCode &code);

  /// Of the domain's sites. Numbered keys come after those.
  std::size_t keyCount(std::size_t domain) const { return counts.at(domain); }
  /// The index of the key's group, and its position there.
  std::pair<std::size_t, std::size_t> locate(std::size_t domain,
                                             std::uint32_t key) const;

  /// Before an execution.
  void clear();
  /// After one, with a reading for each domain.
  void read(std::span<Reading> readings);

private:
  template <class Visit> void takeGroups(Visit visit);
  void readGroup(std::size_t index, Reading &reading) const;
  std::uint32_t keyAt(Address site) const;

  const std::vector<LinkedCode::KeyGroup> &groups;
  /// For each group, among its domain's.
  std::vector<std::uint32_t> firstKeys;
  std::array<std::uint32_t, WaypointState::mostDomains> counts{};
};

} // namespace invivo::sandbox
