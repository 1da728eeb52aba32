// Hands the process over to libFuzzer.
#pragma once

#include "sandbox/coverage/spent_counters.h"
#include "sandbox/waypoints/bursts.h"
#include "typesys/inputs/layout.h"
#include "typesys/support/files.h"
#include "typesys/synthesis/drivers.h"

#include <functional>
#include <optional>

namespace invivo::sandbox {

struct FuzzerOptions {
  Layout layout;
  /// The bytes of its fields in the captured call.
  std::vector<std::string> captured;
  /// Only read. New inputs are meant for the first.
  std::vector<std::string> corpusFolders;
  /// In those. They get every check; of later ones, only a share gets the slow
  /// checks.
  std::uint64_t inputCount = 0;
  /// As Feedback has them.
  std::vector<AddressRange> counters;
  std::vector<AddressRange> edges;
  std::vector<SpentCounters::Code> countingCode;
  /// The user's file, and the program's own constants.
  std::string dictionary;
  std::vector<std::string> words;
  /// What `lessonsOfSearch` gave in an earlier process, if anything.
  std::string lessons;
  /// As for Mutator.
  double commandShare = 1;
  std::uint64_t maxLength = 0;
  /// A few longer inputs are tested, and never kept.
  bool triesLonger = false;
  std::uint32_t seed = 0;
  /// To prefer the inputs that run fast. The same seed then gives other runs.
  bool mayUseClock = false;
  /// For whatever else libFuzzer writes.
  std::string scratchFolder;
  /// Told of a file that is to be added to the first folder, or without bytes,
  /// to be removed from it.
  std::function<void(const std::string &name, std::optional<std::string> bytes)>
      onCorpusChange;
  /// Called once, when the folders have been read and their inputs run.
  std::function<void()> onLoaded;
  /// Where inputs are sequences: their drivers, and data to give those.
  const synthesis::Drivers *drivers = nullptr;
  std::vector<std::string> samples;
  /// What the calls of the last execution have written.
  std::function<std::vector<std::string>()> collectOutputs;
  /// Empty where there are no domains.
  WaypointChooser chooseWaypoint;

  /// For an exported target. libFuzzer then takes all its settings from this,
  /// and keeps its own files.
  std::vector<std::string> commandLine;
  /// If set, called after the test of an input with new coverage.
  std::function<void(std::string_view)> onNovel;
  /// If not empty, the first mutation gives this.
  std::string firstInput;
  /// Mutations are libFuzzer's own, which never make room for the other fields.
  bool onlyReduces = false;
};

/// Says whether the input may be kept. A repair has to show again what an
/// execution did past a checksum, so it has to go as far as any.
using InputTest = std::function<bool(std::string_view input, bool isRepair)>;

/// Calls `testInput` until that ends the process. libFuzzer logs to standard
/// error.
[[noreturn]] void runFuzzer(const FuzzerOptions &options,
                            const InputTest &testInput);

/// While that runs.
std::string lessonsOfSearch();

} // namespace invivo::sandbox
