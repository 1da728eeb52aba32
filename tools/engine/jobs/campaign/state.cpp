#include "tools/engine/jobs/campaign/state.h"

#include "typesys/support/text.h"

#include <gsl/util>

namespace invivo::campaign {
namespace {

template <class T> bool holds(const worker::Task &task) {
  return std::holds_alternative<T>(task);
}

Progress::Activity describeActivity(const worker::Task &task,
                                    const worker::Status &status,
                                    const Target &target) {
  using Phase = Progress::Phase;
  const std::vector<LoadedFile> &files = target.snapshot().files;
  const std::uint64_t compiling = status.compilingFile - 1;
  return {.phase = !status.isRunningCode           ? Phase::Compiling
                   : holds<worker::FuzzTask>(task) ? Phase::Fuzzing
                   : holds<worker::MeasureLinesTask>(task)
                       ? Phase::MeasuringLines
                       : Phase::Checking,
          .file = compiling < files.size()
                      ? target.image->sourceFiles[files[compiling].source].path
                      : "",
          .compiledFiles = status.compiledFiles,
          .totalFiles = status.totalFiles};
}

} // namespace

bool State::hasDiscoveredPoints() const {
  return options.points.empty() &&
         std::ranges::any_of(images, [](const Image &image) {
           return std::ranges::count(image.contexts, Role::Named,
                                     &CallContext::role) == 0;
         });
}

bool State::isUsable(const Job &job) const {
  return schedule.entries[job.index].isUsable;
}

void State::setAside(Job &job, const std::string &reason) {
  schedule.entries[job.index].isUsable = false;
  // Keeps `takeOtherShares` from making it usable again.
  job.isOwn = true;
  if (reason.empty())
    return;
  job.point.obstacle = reason;
  noteSkipped(job.target.plan, reason);
}

void State::note(const std::string &text) {
  if (std::ranges::count(summary.notes, text) > 0)
    return;
  summary.notes.push_back(text);
  options.onNote(text);
}

void State::noteSkipped(const Plan &plan, const std::string &reason) {
  note(fmt::format("skipped a snapshot of '{}': {}", plan.function, reason));
}

tl::unexpected<Error> State::nothingExecuted() const {
  if (options.isCancelled())
    return fail("interrupted before anything was executed");
  return fail("nothing in {} was executed{}", namesOf(images),
              summary.notes.empty() ? "" : ", for the reasons above");
}

RunRequest Runner::once(const FuzzedPoint &point, const Target &target,
                        WorkerObserver observer) {
  observer.held = &state.mutex;
  return [this, &point, &target, observer](const worker::Request &request) {
    const auto restore =
        gsl::finally([this, outer = activity] { activity = outer; });
    WorkerObserver shown = observer;
    shown.onTick = [&](worker::Status &status, std::uint64_t edges) {
      activity = describeActivity(request.task, status, target);
      activity->point = point.label;
      // Each worker counts from nothing, as it loads the corpus.
      activity->edges = state.edges[&point] =
          std::max(state.edges[&point], edges);
      return observer.onTick(status, edges);
    };
    return runWorker(request, shown);
  };
}

RunRequest Runner::on(const FuzzedPoint &point, const Target &target,
                      std::vector<Finding> *findings) {
  return [this, &point, &target,
          findings](const worker::Request &request) -> Result<worker::Message> {
    using namespace worker;
    // Once the campaign is stopping, what has been found is still confirmed and
    // counted, if that is quick.
    constexpr unsigned ticksOfGrace = 30;
    unsigned lateTicks = 0;
    const auto onTick = [&](Status &status, std::uint64_t) -> Result<> {
      if (state.failure ||
          (state.isStopping() && (holds<CalibrateTask>(request.task) ||
                                  holds<ProbeTask>(request.task) ||
                                  holds<ObserveTask>(request.task) ||
                                  holds<TrySamplesTask>(request.task) ||
                                  holds<ShortenTask>(request.task) ||
                                  holds<LearnProtocolTask>(request.task))))
        return interrupted();
      if (holds<MinimiseTask>(request.task))
        status.shouldStop = state.isStopping();
      if (state.isStopping() && holds<MeasureLinesTask>(request.task))
        status.shouldStop = status.isRunningCode && ++lateTicks > ticksOfGrace;
      return {};
    };
    const auto onEvent = [&](const Event &event) -> Result<> {
      if (const auto *finding = std::get_if<Finding>(&event);
          finding && findings)
        findings->push_back(*finding);
      return {};
    };
    for (unsigned attemptsLeft = 3;;) {
      Message message =
          INVIVO_TRY(once(point, target, {onTick, onEvent})(request));
      const auto *loss = std::get_if<Unsuitable>(&message);
      if (!loss || !loss->hasDied || --attemptsLeft == 0 || state.isStopping())
        return message;
    }
  };
}

Result<> Runner::doOnce(Readiness &readiness,
                        const std::function<Result<>()> &work) {
  state.changed.wait(state.mutex,
                     [&] { return readiness != Readiness::Underway; });
  if (readiness == Readiness::Yes)
    return {};
  readiness = Readiness::Underway;
  bool isDone = false;
  const auto tell = gsl::finally([&] {
    readiness = isDone ? Readiness::Yes : Readiness::No;
    state.changed.notify_all();
  });
  INVIVO_TRY(work());
  isDone = true;
  return {};
}

} // namespace invivo::campaign
