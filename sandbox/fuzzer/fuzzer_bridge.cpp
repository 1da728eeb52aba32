#include "sandbox/fuzzer/fuzzer_bridge.h"

#include "sandbox/coverage/counter_regions.h"
#include "sandbox/coverage/novelty.h"
#include "sandbox/fuzzer/guided_mutator.h"
#include "sandbox/fuzzer/long_inputs.h"
#include "sandbox/guest/control.h"
#include "sandbox/memory/fake_stack.h"
#include "sandbox/search/search.h"
#include "typesys/synthesis/mutator.h"

#include <bit>
#include <chrono>
#include <cstdio>
#include <cstdlib>

// NOLINTBEGIN(*-reserved-*,readability-identifier-naming)
extern "C" {
int LLVMFuzzerRunDriver(int *count, char ***arguments,
                        int (*callback)(const std::uint8_t *, std::size_t));
std::size_t LLVMFuzzerMutate(std::uint8_t *data, std::size_t size,
                             std::size_t room);
void __sanitizer_cov_8bit_counters_init(std::uint8_t *begin, std::uint8_t *end);
void __sanitizer_cov_pcs_init(const std::uintptr_t *begin,
                              const std::uintptr_t *end);
FILE *__real_fopen(const char *path, const char *mode);
}
// NOLINTEND(*-reserved-*,readability-identifier-naming)

namespace invivo::sandbox {
namespace {

/// One execution in this many looks for uses after return, which can double its
/// time.
constexpr unsigned fakeStackPeriod = 64;
/// libFuzzer's accounts of an execution can cost as much as the execution. It
/// needs those with nothing new only to weigh its inputs and to find shorter
/// ones, for which a sample serves.
constexpr unsigned samplePeriod = 8;
constexpr unsigned samplePeriodOfShorter = 2;
/// Both double each time that so many executions have left the corpus as it is.
constexpr std::uint64_t executionsBeforeThinning = 2048;
constexpr std::uint64_t mostThinnings = 3;

const InputTest *currentTest = nullptr;
const FuzzerOptions *currentOptions = nullptr;
Mutator *currentMutator = nullptr;
synthesis::SequenceMutator *sequenceMutator = nullptr;
GuidedMutator *currentGuide = nullptr;
Novelty *currentNovelty = nullptr;
CounterRegions *currentRegions = nullptr;
WaypointBursts *currentBursts = nullptr;
search::Search *currentSearch = nullptr;
LongInputs *currentLongInputs = nullptr;
const search::Candidate *proposed = nullptr;
std::uint64_t executions = 0;
std::uint64_t executionsAtLastKept = 0;
/// The last execution had new coverage.
bool wasNovel = false;

/// Where the input that libFuzzer runs next comes from.
enum class Origin { File, Waypoint, Mutation, Technique } origin = Origin::File;
/// For the input that libFuzzer runs next. It sees all starting inputs.
bool isSampled = true;

std::int64_t readClock() {
  return std::chrono::steady_clock::now().time_since_epoch().count();
}

void noteProgress() {
  currentGuide->noteProgress();
  executionsAtLastKept = executions;
}

/// Starting inputs keep their counts, by which a corpus is pruned.
void retireSpentCounters() {
  constexpr std::uint64_t firstPeriod = 256;
  constexpr std::uint64_t longestPeriod = 1 << 16;
  static std::uint64_t mutations = 0;
  ++mutations;
  if (mutations %
          std::clamp(std::bit_floor(mutations), firstPeriod, longestPeriod) !=
      0)
    return;
  static SpentCounters counters(currentOptions->countingCode, *currentNovelty);
  counters.retire();
}

void startTracing(Origin from) {
  std::uint8_t wanted = from >= Origin::Mutation ? currentSearch->tracing() : 0;
  if (from == Origin::Technique)
    currentGuide->dropTrace();
  else if (currentGuide->wantsTrace())
    wanted |= TracingGate::numbers;
  comparisons.restart(
      wanted, from == Origin::Technique ? currentSearch->sample() : executions);
}

/// Returns whether the input has new coverage, or nothing if libFuzzer is not
/// to see it.
std::optional<bool> noteCoverage(std::string_view input, Origin from,
                                 bool needsNewEdge) {
  currentRegions->copySurplus();
  if (needsNewEdge && !currentNovelty->hasNewEdge())
    return std::nullopt;
  if (!currentNovelty->note())
    return false;
  currentSearch->keep(input, from >= Origin::Mutation);
  if (sequenceMutator) {
    sequenceMutator->remember(input);
    for (std::string &bytes : currentOptions->collectOutputs())
      sequenceMutator->rememberOutput(std::move(bytes));
  }
  return true;
}

int onInput(const std::uint8_t *data, std::size_t size) {
  ++executions;
  const Origin from = std::exchange(origin, Origin::File);
  const bool isRepair =
      from == Origin::Technique && currentSearch->isRepairing();
  // libFuzzer starts with an empty input of its own.
  usesFakeStack = isRepair || executions % fakeStackPeriod == 0 ||
                          executions <= currentOptions->inputCount + 1
                      ? 1
                      : 0;
  std::string_view input(reinterpret_cast<const char *>(data), size);
  bool needsNewEdge = sequenceMutator && sequenceMutator->needsNewEdge();
  if (from == Origin::Technique) {
    needsNewEdge = proposed->watch.needsNewEdge;
    // libFuzzer has only as much of it as fits.
    if (proposed->input.size() > size)
      input = proposed->input;
  }
  // Its counts have mostly wrapped round, and say nothing.
  const bool isLong = size > longInputSize;
  needsNewEdge |= isLong;
  startTracing(from);
  currentRegions->clearSurplus();
  currentSearch->begin();
  const bool mayKeep = (*currentTest)(input, isRepair);
  const auto isNovel = mayKeep && input.size() == size
                           ? noteCoverage(input, from, needsNewEdge)
                           : std::nullopt;
  if (from == Origin::File && isLong && mayKeep && !isNovel)
    currentLongInputs->add(input);
  if (from == Origin::Mutation)
    currentLongInputs->account(size);
  if (from >= Origin::Mutation)
    currentSearch->finish(input, comparisons.passed().empty()
                                     ? mayKeep
                                     : execution.ending != Ending::Faulted);
  wasNovel = isNovel.value_or(false);
  if (wasNovel && currentOptions->onNovel) {
    noteProgress();
    currentOptions->onNovel({reinterpret_cast<const char *>(data), size});
  }
  return wasNovel || (isNovel.has_value() && isSampled) ? 0 : -1;
}

search::Search::Options optionsOfSearch(const FuzzerOptions &options) {
  search::Search::Options own{
      .mutateBytes =
          [](std::uint8_t *bytes, std::size_t size, std::size_t room) {
            return currentGuide->mutate({bytes, room}, size);
          },
      .edges = options.edges,
      .words = options.words,
      .lessons = options.lessons,
      .triesLonger = options.triesLonger,
      .seed = options.seed,
      .mayUseClock = options.mayUseClock};
  if (options.drivers)
    own.pickPart =
        std::bind_front(search::pickArgument, std::cref(*options.drivers),
                        synthesis::SequenceCodec(*options.drivers));
  else
    own.pickPart = std::bind_front(search::pickField, std::cref(options.layout),
                                   std::cref(options.captured));
  return own;
}

/// All before libFuzzer starts: a later one would shift its feature ids.
void registerCounters(const std::vector<AddressRange> &all) {
  // It only counts edges that have an entry in a table of addresses and flags,
  // but never looks up what it does not print.
  static std::vector<std::vector<std::uintptr_t>> tables;
  for (const AddressRange counters : all) {
    const auto &table = tables.emplace_back(2 * counters.size());
    __sanitizer_cov_8bit_counters_init(pointerAt(counters.begin),
                                       pointerAt(counters.end));
    __sanitizer_cov_pcs_init(table.data(), table.data() + table.size());
  }
}

/// A stream that gathers what is written, and hands it over when it is closed.
FILE *openCorpusFile(const Path &path) {
  struct Pending {
    std::string name;
    std::string bytes;
  };
  return fopencookie(
      new Pending{path.filename()}, "w",
      {.write =
           [](void *cookie, const char *bytes, std::size_t size) {
             static_cast<Pending *>(cookie)->bytes.append(bytes, size);
             return static_cast<ssize_t>(size);
           },
       .close =
           [](void *cookie) {
             const std::unique_ptr<Pending> file(
                 static_cast<Pending *>(cookie));
             noteProgress();
             if (!wasNovel)
               currentSearch->keep(file->bytes, false);
             currentOptions->onCorpusChange(file->name, std::move(file->bytes));
             return 0;
           }});
}

std::vector<std::string> commandLineFor(const FuzzerOptions &options) {
  // libFuzzer's own handlers and watchdogs are off, since they would run on the
  // guest's thread pointer.
  std::vector<std::string> arguments = {
      "invivo",
      "-timeout=0",
      "-rss_limit_mb=0",
      "-detect_leaks=0",
      "-reload=0",
      "-len_control=0",
      "-print_funcs=0",
      fmt::format("-seed={}", options.seed),
      fmt::format("-max_len={}", options.maxLength),
      fmt::format("-artifact_prefix={}/", options.scratchFolder)};
  for (const char *signal : {"segv", "bus", "abrt", "ill", "fpe", "int", "term",
                             "xfsz", "usr1", "usr2"})
    arguments.push_back(fmt::format("-handle_{}=0", signal));
  if (options.mayUseClock)
    arguments.emplace_back("-entropic_scale_per_exec_time=1");
  if (!options.dictionary.empty())
    arguments.push_back("-dict=" + options.dictionary);
  arguments.insert(arguments.end(), options.corpusFolders.begin(),
                   options.corpusFolders.end());
  return arguments;
}

bool isInCorpus(const Path &path) {
  return currentOptions && currentOptions->onCorpusChange &&
         path.parent_path() ==
             (Path(currentOptions->corpusFolders.front()) / "x").parent_path();
}

} // namespace

// NOLINTBEGIN(*-reserved-*,readability-identifier-naming)
/// Fuzzing services know a target by this name.
extern "C" int LLVMFuzzerTestOneInput(const std::uint8_t *data,
                                      std::size_t size) {
  return onInput(data, size);
}

extern "C" std::size_t LLVMFuzzerCustomMutator(std::uint8_t *data,
                                               std::size_t size,
                                               std::size_t room,
                                               unsigned seed) {
  static bool hasLoaded = false;
  if (!std::exchange(hasLoaded, true)) {
    currentOptions->onLoaded();
    if (const std::string &first = currentOptions->firstInput; !first.empty())
      return first.copy(reinterpret_cast<char *>(data), room);
  }
  if (currentOptions->onlyReduces)
    return LLVMFuzzerMutate(data, size, room);
  retireSpentCounters();
  if (currentBursts)
    if (const auto grown =
            currentBursts->mutate(*currentMutator, {data, room}, seed)) {
      // libFuzzer would put it down to the input that it has chosen.
      isSampled = false;
      origin = Origin::Waypoint;
      return *grown;
    }
  proposed = currentSearch->propose(room);
  origin = proposed ? Origin::Technique : Origin::Mutation;
  if (proposed) {
    isSampled = false;
    return proposed->input.copy(reinterpret_cast<char *>(data), room);
  }
  if (const std::string *base =
          currentLongInputs->replace({reinterpret_cast<char *>(data), size}))
    size = base->copy(reinterpret_cast<char *>(data), room);
  const std::size_t changed =
      sequenceMutator ? sequenceMutator->mutate({data, room}, size, seed)
                      : currentMutator->mutate({data, room}, size, seed);
  const std::uint64_t thinnings =
      std::min((executions - executionsAtLastKept) / executionsBeforeThinning,
               mostThinnings);
  isSampled = seed % ((changed < size ? samplePeriodOfShorter : samplePeriod)
                      << thinnings) ==
              0;
  return changed;
}

extern "C" FILE *__wrap_fopen(const char *path, const char *mode) {
  return *mode == 'w' && isInCorpus(path) ? openCorpusFile(path)
                                          : __real_fopen(path, mode);
}

extern "C" int __real_unlink(const char *path);
extern "C" int __wrap_unlink(const char *path) {
  if (!isInCorpus(path))
    return __real_unlink(path);
  currentOptions->onCorpusChange(Path(path).filename(), std::nullopt);
  return 0;
}
// NOLINTEND(*-reserved-*,readability-identifier-naming)

std::string lessonsOfSearch() { return currentSearch->lessons(); }

void runFuzzer(const FuzzerOptions &options, const InputTest &testInput) {
  static CounterRegions regions(options.counters);
  currentRegions = &regions;
  registerCounters(regions.registered());
  static Novelty novelty(options.counters);
  currentNovelty = &novelty;
  static LongInputs longInputs;
  currentLongInputs = &longInputs;
  currentTest = &testInput;
  currentOptions = &options;
  static GuidedMutator guide(
      options.words,
      options.drivers ||
          !std::ranges::all_of(options.layout, search::holdsData),
      options.seed);
  currentGuide = &guide;
  static search::Search search(optionsOfSearch(options), novelty);
  currentSearch = &search;
  static WaypointBursts bursts(options.chooseWaypoint, options.seed,
                               options.mayUseClock ? readClock : nullptr);
  currentBursts = options.chooseWaypoint ? &bursts : nullptr;
  const ByteMutator mutateBytes = [](std::uint8_t *bytes, std::size_t size,
                                     std::size_t room) {
    return bursts.flipBit({bytes, size}) ? size
                                         : guide.mutate({bytes, room}, size);
  };
  static Mutator mutator(options.layout, options.captured, mutateBytes,
                         options.commandShare);
  currentMutator = &mutator;
  if (options.drivers) {
    static synthesis::SequenceMutator sequences(*options.drivers,
                                                options.samples, mutateBytes);
    sequenceMutator = &sequences;
  }
  std::vector<std::string> arguments = options.commandLine.empty()
                                           ? commandLineFor(options)
                                           : options.commandLine;
  std::vector<char *> pointers;
  pointers.reserve(arguments.size());
  for (std::string &argument : arguments)
    pointers.push_back(argument.data());
  int count = static_cast<int>(pointers.size());
  char **vector = pointers.data();
  // It returns after -help, -jobs and -minimize_crash.
  std::exit(LLVMFuzzerRunDriver(&count, &vector, LLVMFuzzerTestOneInput));
}

} // namespace invivo::sandbox
