// How promising a function is as a point.
#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace invivo {

/// How a call came to be captured. Images store these numbers.
enum class Role : std::uint8_t {
  /// The user named its function.
  Named = 0,
  /// The host, or another module, calls it.
  Entry = 1,
  /// An exported parser, called by the library itself.
  InnerParser = 2,
  /// Neither, but no point further out takes any data.
  Helper = 3,
  /// There is no call to go by, but any program may make one.
  Exported = 4,
};

struct Merits {
  Role role = Role::Named;
  /// Through its callees.
  std::uint64_t memoryOperations = 0;
  /// It takes bytes, and its name says that it interprets them.
  bool isParser = false;
  /// It takes data, and not only numbers or an output.
  bool takesData = false;
  /// Where its data comes from outside the process, such as "the file 'a'".
  std::string origin;

  double score() const;
  /// A sentence for each merit.
  std::vector<std::string> describe() const;
};

/// `name` is without scopes.
bool namesParser(std::string_view name);

} // namespace invivo
