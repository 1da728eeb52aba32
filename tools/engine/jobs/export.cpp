// Writes libFuzzer targets that need nothing else on the machine that runs
// them.
#include "tools/engine/jobs/jobs.h"

#include "tools/engine/jobs/campaign/stages.h"
#include "tools/protocol/payload.h"
#include "typesys/inputs/dictionary.h"
#include "typesys/support/installation.h"
#include "typesys/support/sha1.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

using namespace campaign;

class Exporter {
public:
  Exporter(State &state, std::string program)
      : state(state), emptyTarget(std::move(program)) {}

  /// Nothing if none of its snapshots will do.
  Result<std::optional<ExportedTarget>> exportPoint(FuzzedPoint &point) {
    // All of them are compared.
    for (const std::size_t index : point.jobs)
      state.jobs[index].speaksForPoint = true;
    INVIVO_TRY(preparePoint(runner, point));
    std::map<std::string, Path> seeds;
    Paths files;
    for (const std::string &folder : point.inputFolders)
      for (const Path &file : listFiles(folder))
        if (seeds
                .try_emplace(sha1Of(INVIVO_TRY(readFile(file, maxInputSize))),
                             file)
                .second)
          files.push_back(file);
    for (const auto &[lines, index] : INVIVO_TRY(rankSnapshots(point, files))) {
      Job &job = state.jobs[index];
      INVIVO_TRY(prepareJob(runner, job));
      if (!state.isUsable(job))
        continue;

      const auto onTick = [&](worker::Status &, std::uint64_t) {
        return state.isStopping() ? interrupted() : Result<>();
      };
      auto reply = INVIVO_TRY(ask(runner.once(point, job.target, {onTick}),
                                  state.setupFor(job.target),
                                  worker::ExportTask{files}));
      if (reply.obstacle.empty())
        return INVIVO_TRY(write(job, std::move(reply), seeds));
      state.setAside(job, reply.obstacle);
    }
    return std::nullopt;
  }

private:
  /// Indexes of jobs, by the lines that the seeds reach within the call.
  using Ranked = std::multimap<std::uint64_t, std::size_t, std::greater<>>;

  /// Snapshots are ranked because a test can leave a state in which every call
  /// fails at once.
  Result<Ranked> rankSnapshots(const FuzzedPoint &point, const Paths &seeds) {
    Ranked ranked;
    for (const std::size_t index : point.jobs) {
      const Job &job = state.jobs[index];
      worker::Setup setup = state.setupFor(job.target);
      setup.plan.until = {};
      if (state.isUsable(job))
        ranked.emplace(
            point.jobs.size() == 1
                ? 0
                : countLines(INVIVO_TRY(ask(runner.on(point, job.target), setup,
                                            worker::MeasureLinesTask{seeds}))
                                 .coverage.captured),
            index);
    }
    return ranked;
  }

  Result<std::string> dictionaryOf(std::vector<std::string> words) const {
    if (!state.options.dictionary.empty())
      std::ranges::move(INVIVO_TRY(readDictionary(state.options.dictionary)),
                        std::back_inserter(words));
    std::erase_if(words, [](const std::string &word) {
      return word.empty() || word.size() > longestDictionaryWord;
    });
    // libFuzzer refuses an empty file.
    return "# The library's constants, and any that the export was given.\n" +
           formatDictionary(words);
  }

  Result<ExportedTarget> write(const Job &job, worker::ExportTask::Answer reply,
                               const std::map<std::string, Path> &seeds) const {
    const Target &target = job.target;
    const std::string program =
        state.options.output / OutputFolder::corpusOf(target.plan).filename();
    // The job's options are left out, so that the target holds none of their
    // paths.
    worker::Setup setup{.plan = target.plan, .captured = target.captured};
    setup.plan.snapshot = 0;
    for (const auto &[id, reason] : state.options.accepted)
      setup.accepted.insert(id);
    INVIVO_TRY(
        writeFile(program + "_seed_corpus.zip",
                  INVIVO_TRY(exporting::archiveOf(seeds, state.scratch))));
    INVIVO_TRY(writeFile(program + ".dict",
                         INVIVO_TRY(dictionaryOf(std::move(reply.words)))));
    INVIVO_TRY(writeFile(
        program + ".options",
        fmt::format("[libfuzzer]\nmax_len = {}\n", job.point.maxLength)));
    INVIVO_TRY(writeFile(
        program,
        emptyTarget +
            target::pack(
                {worker::encode(
                     {setup, worker::FuzzTask{.shortShare = job.shortShare}}),
                 exporting::excerptOf(*target.image, target.plan.snapshot,
                                      reply),
                 std::move(reply.compiledFiles)})));
    INVIVO_TRY(makeExecutable(program));
    return ExportedTarget{job.point.label, program, seeds.size(),
                          std::move(reply.readVariables)};
  }

  State &state;
  Runner runner{state};
  /// The bytes of invivo-target.
  const std::string emptyTarget;
};

Result<std::vector<ExportedTarget>> exportEach(State &state) {
  Exporter exporter(state, INVIVO_TRY(readFile(targetPath(), maxInputSize)));
  std::vector<ExportedTarget> targets;
  std::vector<std::string> inner;
  const std::lock_guard lock(state.mutex);
  for (FuzzedPoint &point : state.points) {
    // A whole program is only exported where it is named, or is all there is.
    if (point.isOnlyCaller || (point.plan().isOfInputs() && point.isTentative &&
                               !point.targets.front().image->calls().empty()))
      continue;
    // A target has no other call to try a crash on, so the user's word counts.
    for (Target &target : point.targets)
      target.plan.isInner &= target.context().role != Role::Named;
    if (point.plan().isInner) {
      inner.push_back(point.label);
      continue;
    }
    state.options.onNote(fmt::format("compiling '{}'", point.label));
    const auto target = exporter.exportPoint(point);
    if (state.isStopping())
      return fail("interrupted");
    if (auto written = INVIVO_TRY(target))
      targets.push_back(std::move(*written));
  }
  if (!inner.empty())
    state.note(fmt::format(
        "left out {}: only the library calls {}, so a crash would be doubtful; "
        "name with --point any that may be given any data",
        joined(inner), inner.size() == 1 ? "it" : "them"));
  return targets;
}

} // namespace

Result<std::vector<ExportedTarget>> exportTargets(const JobOptions &options) {
  if (options.output.empty())
    return fail("'output' is missing; give the folder for the targets");
  const std::vector<Image> images = INVIVO_TRY(
      openToRun({options.image}, {}, options.exclude, options.onNote));
  INVIVO_TRY(checkCampaign(options));
  State state{options, images};
  INVIVO_TRY(choosePoints(state));
  INVIVO_TRY(createFolders(options.output));
  INVIVO_TRY(checkWritable(options.output / "any"));
  // The points are prepared as for a campaign, in a folder that nobody sees.
  const TemporaryFolder scratch = INVIVO_TRY(TemporaryFolder::create());
  const OutputFolder output =
      INVIVO_TRY(OutputFolder::open(scratch.path() / "out"));
  state.scratch = scratch.path();
  state.output = &output;
  INVIVO_TRY(resume(state));
  std::vector<ExportedTarget> targets = INVIVO_TRY(exportEach(state));
  if (targets.empty())
    return fail("nothing in {} was exported, for the reasons above",
                namesOf(images));
  options.onNote(
      "warning: each target holds the captured program's memory and files, "
      "and any secret in them; "
      "of the environment's values, only those that are listed");
  return targets;
}

} // namespace invivo
