#include "capture/collector/code/function_names.h"
#include "tools/engine/jobs/campaign/stages.h"
#include "tools/engine/planning/project_files.h"
#include "tools/engine/reports/reports.h"
#include "typesys/inputs/dictionary.h"
#include "typesys/support/compression.h"
#include "typesys/support/text.h"

#include <cmath>

namespace invivo::campaign {
namespace {

Result<> loadDictionary(State &state) {
  if (state.options.dictionary.empty())
    return {};
  auto words = INVIVO_TRY(readDictionary(state.options.dictionary));
  if (const auto tooLong = std::erase_if(words, [](const std::string &word) {
        return word.size() > longestDictionaryWord;
      }))
    state.note(fmt::format(
        "left out {} of '{}' for being over {} bytes", counted(tooLong, "word"),
        state.options.dictionary.string(), longestDictionaryWord));
  state.dictionary = state.scratch / "dictionary";
  return writeFile(state.dictionary, formatDictionary(words));
}

/// A low-ranked point runs out of new code soon. An inner function gets half,
/// since an outer one reaches most of its code too.
double weightOf(const Point &point) {
  constexpr double scoreThatDoubles = 6;
  return std::exp2(point.merits.score() / scoreThatDoubles) /
         (point.plan().isInner ? 2 : 1);
}

/// It takes only numbers; or where drivers call it too, only constants such as
/// a name or a message.
bool isMinor(const State &state, const FuzzedPoint &point) {
  const Merits &merits = point.merits;
  if (point.synthesis || point.plan().isOfInputs())
    return false;
  return (point.isTentative && !merits.takesData) ||
         (state.fuzzesWholeInterface() && state.hasDiscoveredPoints() &&
          !merits.isParser && merits.origin.empty());
}

std::string idOf(const std::string &text) {
  return contentId(text).substr(0, 16);
}

Path sourceRootOf(const State &state) {
  if (!state.options.sourceRoot.empty())
    return (absolute(state.options.sourceRoot) / "")
        .lexically_normal()
        .parent_path();
  std::vector<Path> files = {
      state.images.front()
          .pointSource(state.images.front().snapshots.front())
          .path};
  for (const Image &image : state.images)
    for (const SourceFile &source : image.sourceFiles)
      files.emplace_back(source.path);
  return guessSourceRoot(files);
}

/// A hash of the point's plan before any probe. Probes need no part in it,
/// since they repeat.
std::string planOf(const State &state, const FuzzedPoint &point) {
  const JobOptions &options = state.options;
  std::string text =
      fmt::format("{} {} {}",
                  static_cast<int>(options.until.value_or(
                      point.until.value_or(UntilKind::Auto))),
                  options.maxSteps.value_or(0), options.maxLength.value_or(0));
  const Layout &layout =
      std::ranges::find(point.targets, "", &Target::obstacle)->plan.layout;
  for (const Field &field : layout)
    text += ' ' + field.name;
  return idOf(text + joined(describeConstraints(layout)));
}

/// A key that survives a new capture: the snapshot's callers, and its number
/// among the point's snapshots with those callers.
std::string keyOf(const Target &target,
                  std::map<std::string, unsigned> &counts) {
  std::string callers;
  for (const StackFrame &frame : target.snapshot().callers)
    callers += fmt::format("{} {} ", frame.function,
                           Path(frame.file).filename().string());
  return idOf(callers + std::to_string(counts[callers]++));
}

/// Hashes only what decides the campaign's course, so that the same seed gives
/// the same summary.
std::string nameCampaign(const State &state) {
  const JobOptions &options = state.options;
  std::string text = fmt::format(
      "{} {} {}/{} {} {} {} {}", state.summary.seed, state.stored.slices,
      options.shard, options.shards, options.runs.value_or(0),
      options.seconds.value_or(0), options.jobs, joined(options.waypoints));
  for (const Image &image : state.images)
    text += ' ' + image.id;
  for (const FuzzedPoint &point : state.points)
    text += ' ' + point.label + point.stored->plan;
  return idOf(text);
}

/// What a schedule keeps when the code has changed. Waypoints stay until the
/// new code shows them to be superseded.
StoredSchedule carryOver(const StoredSchedule &earlier,
                         const std::string &code) {
  StoredSchedule stored{code, earlier.slices};
  for (const auto &[name, point] : earlier.points) {
    StoredPoint &kept = stored.points[name] = {.plan = point.plan,
                                               .waypoints = point.waypoints};
    for (auto &[domainName, domain] : kept.waypoints.domains)
      domain.best = {};
  }
  return stored;
}

} // namespace

std::string codeOf(std::span<const Image> images) {
  std::set<std::string> files;
  for (const Image &image : images)
    for (const SourceFile &source : image.sourceFiles)
      files.insert(contentId(Annexed::of(source.bitcode).frame));
  for (const Image &image : images)
    files.insert(image.project.excluded.begin(), image.project.excluded.end());
  return idOf(joined({files.begin(), files.end()}));
}

Result<> choosePoints(State &state) {
  state.sourceRoot = sourceRootOf(state);
  INVIVO_TRY(chooseDomains(state));
  for (const Image &image : state.images)
    state.catalogs.emplace_back(image);
  std::set<std::string> linkageNames;
  for (const Image &image : state.images)
    for (const Snapshot &snapshot : image.calls())
      linkageNames.insert(image.pointOf(snapshot).linkageName);
  std::multiset<std::string> names;
  for (const std::string &name : linkageNames)
    names.insert(qualifiedName(name));

  const JobOptions &options = state.options;
  std::vector<Point> points = INVIVO_TRY(findPoints(
      state.images,
      {options.points, options.pointConfigs, options.constraints,
       options.limits(),
       state.hasDiscoveredPoints() || linkageNames.size() > fewPoints,
       options.checksUndefined, state.change.functions,
       options.vouchesForPoints}));
  if (!state.requests.empty()) {
    keepSamples(state, points);
    if (options.points.empty() && !state.fuzzesWholeInterface())
      points.clear();
  }
  if (state.fuzzesWholeInterface())
    state.projectFiles = findProjectFiles(state.sourceRoot, state.images);
  for (Point &point : points) {
    if (point.isOnlyCaller) {
      if (point.canBeFuzzed())
        state.points.push_back({std::move(point)});
      continue;
    }
    for (const std::string &text : point.notes)
      state.note(text);
    for (const Target &target : point.targets)
      if (!target.obstacle.empty() && !target.isVoid)
        state.noteSkipped(target.plan, target.obstacle);
    const Plan &plan = point.plan();
    std::string label = names.count(plan.function) > 1
                            ? demangled(plan.point.linkageName)
                            : plan.function;
    if (point.canBeFuzzed())
      state.points.push_back({std::move(point), std::move(label)});
    else if (!std::ranges::all_of(point.targets, &Target::isVoid))
      state.unfit.push_back(std::move(point));
  }
  if (!state.requests.empty())
    INVIVO_TRY(addSynthesizedPoints(state));
  if (std::ranges::all_of(state.points, &Point::isOnlyCaller)) {
    explainLackOfExecutions(state);
    return state.nothingExecuted();
  }
  return {};
}

void reweighPoints(State &state) {
  // Code that has been reached can still have bugs.
  constexpr double linesAnyway = 25;
  if (!state.hasDiscoveredPoints() || state.points.size() < 2)
    return;
  for (FuzzedPoint &point : state.points)
    if (const Target &target = point.targets.front();
        !point.synthesis && !point.reach)
      point.reach = state.unreachedCode.reachOf(state.catalogOf(*target.image),
                                                target.snapshot());
  state.unreachedCode.update(state.stored.total, state.reached);
  const std::uint64_t all = countLines(state.stored.total);
  const std::uint64_t left = all - std::min(all, countLines(state.reached));
  for (const FuzzedPoint &point : state.points) {
    const std::uint64_t behind =
        point.reach ? state.unreachedCode.countBehind(*point.reach) : left;
    for (const std::size_t job : point.jobs)
      state.schedule.entries[job].weight =
          point.weight * std::sqrt(static_cast<double>(behind) + linesAnyway);
  }
}

Result<> resume(State &state) {
  INVIVO_TRY(loadDictionary(state));
  for (const Point &point : state.points)
    INVIVO_TRY(state.output->checkPlanOfCorpus(point.plan()));
  StoredSchedule &stored = state.stored =
      INVIVO_TRY(readSchedule(state.output->path()));
  // Changed code has other lines, and is explored again.
  if (const std::string code = codeOf(state.images); code != stored.code)
    stored = carryOver(stored, code);
  state.reached = stored.captured;
  state.earlierSeconds = stored.seconds;
  stored.sourceRoot = state.sourceRoot;
  stored.images.clear();
  for (const Image &image : state.images)
    stored.images[image.id] = absolute(image.path).lexically_normal();
  INVIVO_TRY(loadEarlierFindings(state));

  const bool isWeighed = state.hasDiscoveredPoints();
  const auto weighCaptured = [&](const FuzzedPoint &point) {
    return isWeighed ? weightOf(point) : 1;
  };
  double capturedWeight = 0;
  for (const FuzzedPoint &point : state.points)
    capturedWeight += point.synthesis ? 0 : weighCaptured(point);
  // Drivers cover many functions, so they weigh as much as all captured points.
  // Those with invented objects can give no finding, and get a quarter.
  const auto weigh = [&](const FuzzedPoint &point) {
    if (!point.synthesis)
      return weighCaptured(point);
    return std::max(capturedWeight, 1.0) / (point.invents ? 4 : 1);
  };
  std::vector<Schedule::Entry> entries;
  for (std::size_t i = 0; i < state.points.size(); ++i) {
    FuzzedPoint &point = state.points[i];
    const Path corpus = OutputFolder::corpusOf(point.plan());
    point.stored = &stored.points[corpus.filename()];
    std::error_code error;
    if (const std::string plan = planOf(state, point);
        plan != point.stored->plan ||
        is_empty(state.output->path() / corpus, error) || error)
      *point.stored = {plan};
    point.weight = weigh(point);
    resumeDomains(state, point);
    mergeLines(state.reached, point.stored->newLines);
    std::map<std::string, unsigned> counts;
    Names keys;
    for (Target &target : point.targets) {
      const std::string key = keyOf(target, counts);
      keys.insert(key);
      if (!target.obstacle.empty())
        continue;
      point.jobs.push_back(state.jobs.size());
      state.jobs.push_back({point, target, point.jobs.back(), key});
      entries.push_back({point.stored->snapshots[key], i, point.weight,
                         nearnessOf(state, state.jobs.back())});
      entries.back().isMinor = isMinor(state, point);
    }
    for (auto &[name, domain] : point.stored->waypoints.domains)
      std::erase_if(domain.held, [&](const auto &entry) {
        return !keys.contains(entry.first);
      });
  }
  const JobOptions &options = state.options;
  const double budget = options.runs
                            ? static_cast<double>(*options.runs) / runsPerUnit
                            : options.jobs * state.secondsOfLane();
  state.summary.campaign = nameCampaign(state);
  takeShare(state, entries);
  state.schedule = {std::move(entries), budget, options.runs.has_value()};
  return {};
}

} // namespace invivo::campaign
