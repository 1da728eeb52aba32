// A peer often returns what the program has chosen by chance: the number of a
// query, or a session's token. The sandbox's chance is not the real run's. So
// where a reply differs from the recorded one, messages get the new bytes in
// place of the old.
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

namespace invivo::sandbox {

class Echoes {
public:
  /// `recorded` outlives this.
  void compare(std::string_view recorded, std::string_view sent);
  /// The message itself, or a copy that lasts for the execution.
  std::string_view applyTo(std::string_view message) const;

private:
  struct Change {
    std::size_t at = 0;
    std::string_view before;
    std::string_view after;
  };

  void add(std::string_view recorded, std::string_view sent, std::size_t at,
           std::size_t size);

  /// The latest.
  std::array<Change, 16> changes{};
  std::size_t count = 0;
};

} // namespace invivo::sandbox
