#include "tools/libinvivo/campaign/stages.h"
#include "tools/libinvivo/worker_process.h"

#include <cmath>
#include <span>

namespace invivo::campaign {
namespace {

using worker::Reply;
using worker::Request;

/// A turn, where there is no budget to share out.
constexpr double endlessTurnSeconds = 30;
constexpr double summaryPeriodSeconds = 2;

class Scheduler {
public:
  explicit Scheduler(State &state) : state(state) {}

  /// Goes round again where a snapshot has left its share unused.
  Result<> fuzzAll() {
    const auto weightFrom = [&](std::size_t first) {
      double sum = 0;
      for (const Job &job : std::span(state.jobs).subspan(first))
        sum += job.isUsable ? job.weight : 0;
      return sum;
    };
    while (!isOver() && weightFrom(0) > 0)
      for (std::size_t i = 0; i < state.jobs.size() && !isOver(); ++i)
        if (state.jobs[i].isUsable)
          INVIVO_TRY(
              takeTurn(state.jobs[i],
                       turnRequest(i, state.jobs[i].weight / weightFrom(i))));
    return {};
  }

private:
  bool isOver() const {
    return state.observer.isCancelled() ||
           (state.options.runs &&
            state.summary.executions >= *state.options.runs) ||
           (state.options.seconds &&
            state.summary.seconds >= *state.options.seconds);
  }

  /// `share` is of what is left of the budget.
  Request turnRequest(std::size_t index, double share) {
    const Job &job = state.jobs[index];
    Request request = requestFor(state.image, job.target, state.scratch);
    request.task = Request::Task::Fuzz;
    request.corpusFolders = job.corpusFolders;
    request.dictionary = state.dictionary;
    request.maxLength = job.maxLength;
    request.shortShare = job.shortShare;
    request.knownFindings = state.knownFindings;
    // To libFuzzer, 0 means the clock.
    request.seed = (state.summary.seed + turns++) % INT32_MAX + 1;
    request.runs = UINT64_MAX;
    if (state.options.runs) {
      const std::uint64_t left = *state.options.runs - state.summary.executions;
      request.runs = std::min(left, static_cast<std::uint64_t>(std::ceil(
                                        static_cast<double>(left) * share)));
    }
    request.seconds = std::numeric_limits<double>::infinity();
    if (state.options.seconds)
      request.seconds =
          (*state.options.seconds - state.summary.seconds) * share;
    else if (!state.options.runs && state.jobs.size() > 1)
      request.seconds = endlessTurnSeconds;
    return request;
  }

  Result<> takeTurn(Job &job, const Request &request) {
    const double startSeconds = state.summary.seconds;
    std::uint64_t executions = 0;
    const auto onTick = [&](worker::Status &status,
                            std::uint64_t edges) -> Result<> {
      const std::uint64_t added = status.executions - executions;
      executions += added;
      state.summary.executions += added;
      state.summary.points[job.point].executions += added;
      state.summary.seconds = startSeconds + status.seconds;
      state.showProgress(status.isRunningCode ? Progress::Phase::Fuzzing
                                              : Progress::Phase::Compiling,
                         request.plan, status, edges);
      status.shouldStop = state.observer.isCancelled();
      if (status.shouldStop && state.summary.executions == 0 &&
          !status.isRunningCode)
        return fail("interrupted before anything was executed");
      return state.summary.seconds - state.savedAtSeconds < summaryPeriodSeconds
                 ? Result<>()
                 : state.saveSummary();
    };
    const auto onFinding = [&](const worker::Finding &found) {
      return confirm(state, job.target, found);
    };
    const auto onCorpusChange = [&](const std::string &name,
                                    const std::optional<std::string> &content) {
      return state.output.changeCorpus(request.plan, name, content);
    };
    const auto reply = runWorker(request, {onTick, onFinding, onCorpusChange});
    if (!reply)
      return tl::unexpected(reply.error());
    for (const auto &[name, count] : reply->refusedCalls)
      state.summary.refusedCalls[name] += count;
    state.summary.unfinished += reply->unfinished;
    if (reply->kind == Reply::Kind::Unsuitable) {
      // One that dies now and then, of a wild write by unchecked code, goes on.
      constexpr std::uint64_t worthRestarting = 1000;
      job.isUsable = executions >= worthRestarting;
      if (job.isUsable)
        state.note(fmt::format("restarted '{}': {}", request.plan.function,
                               reply->message));
      else
        state.noteSkipped(request.plan, reply->message);
    }
    return {};
  }

  State &state;
  std::uint64_t turns = 0;
};

} // namespace

Result<> takeTurns(State &state) { return Scheduler(state).fuzzAll(); }

} // namespace invivo::campaign
