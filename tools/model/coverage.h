// What fuzzing has reached, in source lines, and the waypoints that lead
// further.
#pragma once

#include "typesys/support/fields.h"
#include "typesys/support/line_sets.h"

#include <vector>

namespace invivo {

struct LineCoverage {
  Lines total;
  Lines captured;
  /// What each stage of the inputs adds.
  std::vector<Lines> fuzzed;
  /// The MD5 of the source files, by path, as far as it is known.
  std::map<std::string, std::string> checksums;
};
INVIVO_FIELDS(LineCoverage, v.total, v.captured, v.fuzzed, v.checksums)

/// A way out of a branch that was reached, which no input has taken; or the way
/// into a function that nothing calls by name.
struct Branch {
  std::string file;
  std::string function;
  std::uint32_t line = 0;
  /// The first line on that way.
  std::uint32_t target = 0;
  /// The unreached lines on it, and in the unreached functions that it calls.
  std::uint64_t guardedLines = 0;
  /// What would open it.
  std::string remedy;

  bool isEntry() const { return line == target; }
};
INVIVO_FIELDS_AND_JSON(Branch, v.file, v.function, v.line, v.target,
                       v.guardedLines, v.remedy)

/// Keeps the few that guard the most lines, each once and in that order.
void keepLargest(std::vector<Branch> &branches);

/// Of those, the few that are still closed and guard much.
std::vector<Branch> chooseBlockers(const std::vector<Branch> &branches,
                                   const Lines &reached);

/// The code that a function leads to by direct calls.
struct CodeBehind {
  std::uint64_t unreachedLines = 0;
  /// Fuzzing has reached new lines in the function, or in code that only it
  /// leads to. So mutated data does get there.
  bool hasGained = false;
};
INVIVO_FIELDS(CodeBehind, v.unreachedLines, v.hasGained)

struct DomainChoice {
  std::string name;
  /// The absolute path of a user's hooks, or empty.
  std::string library;
  std::string libraryHash;
};
INVIVO_FIELDS(DomainChoice, v.name, v.library, v.libraryHash)

/// The best value that any input has given a domain of waypoints.
struct Record {
  std::uint64_t value = 0;
  std::uint64_t captured = 0;
  /// Higher is better, whatever the domain.
  std::uint64_t rank = 0;
  std::string unit;
  /// The name of that input; empty, like the rest, if there is none.
  std::string input;
  std::string function;
  std::string file;
  std::uint32_t line = 0;
};
INVIVO_FIELDS_AND_JSON(Record, v.value, v.captured, v.rank, v.unit, v.input,
                       v.function, v.file, v.line)

} // namespace invivo
