// The environment's values, which may be secrets, and the copies of them.
#pragma once

#include "capture/image/image.h"

#include <unordered_map>

namespace invivo {

struct EnvironmentEntry {
  std::string name;
  /// As far as the host has left it whole.
  std::string value;
  /// Of "NAME=value" and its terminator, on the first stack.
  AddressRange entry;

  AddressRange valueRange() const {
    return {entry.begin + name.size() + 1, entry.end};
  }
};

/// By address. What unsetenv has removed is among them.
Result<std::vector<EnvironmentEntry>> findEnvironment(const Image &image,
                                                      const Snapshot &snapshot);

/// Finds values again, also where they were cut short. It passes over those
/// that are too short to be told from chance, and paths and locales, which a
/// process shows in many other ways.
class SecretFinder {
public:
  static constexpr std::size_t shortest = 8;

  struct Copy {
    std::size_t start = 0;
    std::size_t size = 0;
    std::string name;
  };

  SecretFinder() = default;
  SecretFinder(const Image &image, const Snapshot &snapshot);
  /// From "NAME=value" entries, each ended by a null character.
  explicit SecretFinder(std::string_view environment);

  /// What these bytes hold is no secret, as with a program's constants.
  void makePublic(std::string_view bytes);

  std::vector<Copy> find(std::string_view bytes) const;
  /// With "$NAME" for each copy.
  std::string redact(std::string text) const;

private:
  struct Piece {
    std::string bytes;
    std::string name;
  };
  using Pieces = std::unordered_multimap<std::uint64_t, Piece>;

  void add(const std::string &name, const std::string &value);
  void addEntry(const std::string &entry);
  Pieces::const_iterator findAtStart(std::string_view bytes) const;

  /// By their first bytes.
  Pieces pieces;
};

} // namespace invivo
