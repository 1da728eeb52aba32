// What a configuration file says.
#pragma once

#include "typesys/constraints/afllive.h"

#include <map>

namespace invivo {

enum class UntilKind : std::uint8_t { Auto, Return, Exit };

struct PointConfig {
  std::string function;
  /// "file:line"; empty for one from the command line.
  std::string origin;
  Rules rules;
  /// In place of `rules`.
  std::optional<AfliveRules> afllive;
  std::optional<UntilKind> until;
  /// On the arguments and `result`.
  std::vector<Rule> valid;

  /// To start a message with.
  std::string place() const { return origin.empty() ? "" : origin + ": "; }
};

using Config = std::vector<PointConfig>;

/// The reasons for which findings are accepted, by their IDs.
using Acceptances = std::map<std::string, std::string>;

} // namespace invivo
