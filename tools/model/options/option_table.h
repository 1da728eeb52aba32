// options.def as data, for those who read options from text.
//
// Options travel as a JSON object that holds only the given ones. That is how a
// configuration can fill in the rest.
#pragma once

#include "tools/model/options/options.h"
#include "typesys/support/json.h"

namespace invivo {

namespace command {
/// Bits. The API's jobs take the options of the commands that they stand for.
enum Command : std::uint16_t {
  Capture = 1 << 0,
  Inspect = 1 << 1,
  Points = 1 << 2,
  Replay = 1 << 3,
  JitFuzz = 1 << 4,
  Lsp = 1 << 5,
  Check = 1 << 6,
  Merge = 1 << 7,
  Export = 1 << 8,
  Report = 1 << 9,
  /// The two halves of `invivo run`.
  RunCapture = 1 << 10,
  Run = 1 << 11,
  Capturing = Capture | RunCapture,
  Campaign = JitFuzz | Run | Lsp,
  Any = 0xffff
};
} // namespace command
using command::Command;

inline JsonNames jsonNames(UntilKind /*any*/) {
  return {"auto", "return", "exit"};
}

/// How some commands spell an option.
struct Flag {
  unsigned commands = 0;
  /// With no dashes, it is a positional argument. Empty if only the API has it.
  std::string name;
  /// What --help calls its value.
  std::string value;
  std::string help;
  bool isRequired = false;
};

struct OptionTraits {
  std::vector<Flag> flags;
  /// The least and the greatest, for a number.
  std::pair<double, double> range;
  /// The words that it accepts. For a bool, those for false and for true.
  Texts words;
  bool refusesEmpty = false;
  bool splitsAtCommas = false;
  bool isConfigurable = true;
};

struct Option : OptionTraits {
  enum class Kind : std::uint8_t { Switch, Whole, Number, Text, Path };

  /// Null if those commands lack the option.
  const Flag *flagOf(unsigned commands) const;
  /// In a configuration; empty for one that cannot be there.
  std::string configName() const;
  /// Sets it from what a user has typed, or adds that to its list. A switch
  /// takes "true" or "false". An error does not name the option.
  Result<> set(Json &given, const std::string &text) const;

  std::string key;
  Kind kind = Kind::Text;
  bool isList = false;
  void (*read)(const Json &, Options &, const std::string &key) = nullptr;
};

const std::vector<Option> &allOptions();

/// Adds those of `more` that the command has and `given` lacks. Lists add up.
void addOptions(Command command, const Json &more, Json &given);

/// Refuses an unknown key, a wrong type and a number out of its range.
Result<Options> readOptions(Command command, const Json &given);

} // namespace invivo
