// Data to start from: what the library has been given, and the project's files
// that it takes.
#include "tools/engine/jobs/campaign/stages.h"
#include "typesys/support/text.h"

namespace invivo::campaign {
namespace {

constexpr std::size_t mostOfEachSource = 48;
constexpr std::size_t longestSample = 1 << 16;

template <class Items, class Visit>
void forSpread(const Items &items, Visit visit) {
  const std::size_t step = items.size() / mostOfEachSource + 1;
  std::size_t index = 0;
  for (const auto &item : items)
    if (index++ % step == 0)
      visit(item);
}

void addSample(std::vector<std::string> &samples, std::string_view bytes) {
  bytes = bytes.substr(0, longestSample);
  if (!bytes.empty() && std::ranges::count(samples, bytes) == 0)
    samples.emplace_back(bytes);
}

} // namespace

void keepSamples(State &state, const std::vector<Point> &points) {
  std::vector<std::string_view> all;
  // One of each point first.
  for (const bool isFirst : {true, false})
    for (const Point &point : points)
      for (const Target &target :
           std::span(point.targets).first(isFirst ? 1 : point.targets.size()))
        for (std::size_t i = 0; i < target.captured.size(); ++i)
          if (target.plan.layout[i].hasContent())
            all.push_back(target.captured[i]);
  for (const Image &image : state.images)
    for (const PointSeeds &own : image.seeds)
      for (const Seed &seed : own.seeds)
        for (const SeedArgument &argument : seed)
          if (argument.hasContent)
            all.push_back(argument.bytes);
  for (const std::string_view bytes : all)
    if (state.samples.size() < mostOfEachSource)
      addSample(state.samples, bytes);
  for (const Path &folder : state.options.corpusFolders)
    forSpread(listFiles(folder), [&](const Path &file) {
      addSample(state.samples, readFile(file, maxInputSize).value_or(""));
    });
}

void keepProjectSamples(State &state,
                        const std::map<Path, std::string> &samples) {
  constexpr std::size_t mostSamples = 4 * mostOfEachSource;
  for (const auto &[path, bytes] : samples)
    state.sampleFiles.insert(path);
  forSpread(samples, [&](const auto &sample) {
    if (state.samples.size() < mostSamples)
      addSample(state.samples, sample.second);
  });
}

Result<> addProjectSamples(Runner &runner, FuzzedPoint &point,
                           const Target &target) {
  State &state = runner.state;
  const Layout &layout = target.plan.layout;
  if (state.projectFiles.empty() || point.isOnlyCaller || layout.empty() ||
      !layout.front().hasContent() ||
      layout.front().kind == Field::Kind::CommandLine ||
      layout.front().kind == Field::Kind::Dialogue ||
      (point.merits.origin.empty() && !point.merits.isParser))
    return {};
  const auto reply =
      INVIVO_TRY(ask(runner.on(point, target), state.setupFor(target),
                     worker::TrySamplesTask{state.projectFiles}));
  for (const auto &[path, bytes] : reply.samples)
    if (bytes.size() <= state.options.maxLength.value_or(bytes.size()))
      INVIVO_TRY(point.corpus.add(bytes));
  keepProjectSamples(state, reply.samples);
  return {};
}

Result<> addShorterInputs(Runner &runner, FuzzedPoint &point,
                          const Target &target) {
  constexpr std::size_t mostShortened = 8;
  worker::ShortenTask task;
  std::error_code error;
  for (const std::string &folder : point.inputFolders)
    for (const Path &file : listFiles(folder))
      if (file_size(file, error) > longInputSize && !error &&
          task.files.size() < mostShortened)
        task.files.push_back(file);
  if (task.files.empty())
    return {};
  const auto reply = INVIVO_TRY(
      ask(runner.on(point, target), runner.state.setupFor(target), task));
  for (const std::string &input : reply.inputs)
    if (input.size() <= point.maxLength)
      INVIVO_TRY(point.corpus.add(input));
  return {};
}

void noteProjectSamples(State &state) {
  if (!state.sampleFiles.empty())
    state.note(fmt::format(
        "also started from {} that the library takes, such as '{}'",
        counted(state.sampleFiles.size(), "file") + " of the project",
        state.sampleFiles.begin()
            ->lexically_relative(state.sourceRoot)
            .string()));
}

std::vector<std::string> samplesFor(const State &state, bool withCorpora) {
  std::vector<std::string> samples = state.samples;
  std::vector<Path> inputs;
  for (const FuzzedPoint &point : state.points)
    if (withCorpora && !point.synthesis)
      for (const std::string &name : point.corpus.names())
        inputs.push_back(point.corpus.path() / name);
  // The host's data is repeated, so that these valid samples are chosen more
  // often.
  for (std::size_t i = 0; samples.size() < mostOfEachSource &&
                          !state.samples.empty() && withCorpora;
       ++i)
    samples.push_back(state.samples[i % state.samples.size()]);
  forSpread(inputs, [&](const Path &file) {
    const std::string input = readFile(file, maxInputSize).value_or("");
    addSample(samples, input.substr(0, input.find(fieldSeparator)));
  });
  return samples;
}

} // namespace invivo::campaign
