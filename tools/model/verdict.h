// Whose fault a crash is. rules.def has the rules by which that is decided.
#pragma once

#include "typesys/inputs/repair.h"

#include <map>

namespace invivo {

enum class Assumption : std::uint8_t {
#define INVIVO_RULE(enumerator, ...) enumerator,
#include "tools/model/rules.def"
};

/// With no doubt, the crash is the library's.
struct Verdict {
  /// Where an assumption comes from. An Ending is no crash of the library's.
  enum class Source : std::uint8_t { Invivo, Guess, Sequence, Host, Ending };

  /// `function` was called, and `details` fill the rule's sentences.
  static Verdict of(Assumption assumption, const std::string &function = "",
                    std::vector<std::string> details = {});

  bool isFrom(Source source) const;
  /// The input is then still worth keeping.
  bool isHostsFault() const {
    return isFrom(Source::Host) || isFrom(Source::Ending);
  }

  /// Empty also for a doubt that an earlier release has stored.
  std::string rule;
  /// Why it may not be the library's fault, as a clause to follow "because".
  std::string doubt;
  /// What would settle that.
  std::string remedy;
  /// A change to the plan that would keep the crash from happening.
  std::optional<Repair> repair;
};

/// By rule, the executions whose crash was neither a finding nor saved.
using PassedOver = std::map<std::string, std::uint64_t>;

} // namespace invivo
