// Gets the files that slices have run as quick code optimised.
#include "tools/engine/jobs/campaign/stages.h"

namespace invivo::campaign {

void noteQuickCode(State &state, Job &job, const worker::Sources &sources) {
  if (state.options.runs) {
    state.hotSources[job.target.image].insert(sources.begin(), sources.end());
    return;
  }
  std::deque<Optimisation> &queue = state.optimisations;
  if (queue.size() < 2 || queue.back().job != &job)
    queue.push_back({&job});
  queue.back().sources.insert(sources.begin(), sources.end());
  state.changed.notify_all();
}

Result<> optimise(Runner &runner, const std::function<bool()> &isOver) {
  State &state = runner.state;
  const auto onTick = [&](worker::Status &, std::uint64_t) -> Result<> {
    return isOver() ? interrupted() : Result<>();
  };
  for (;; state.optimisations.pop_front()) {
    state.changed.wait(
        state.mutex, [&] { return isOver() || !state.optimisations.empty(); });
    if (isOver())
      return {};
    const auto &[job, sources] = state.optimisations.front();
    worker::Setup setup = state.setupFor(job->target);

    setup.optimised = sources;
    setup.waypoints = waypointsFor(state, *job);
    if (const auto reply =
            INVIVO_TRY(ask(runner.once(job->point, job->target, {onTick}),
                           setup, worker::CompileTask()));
        reply.hasDied) {
      // The queue stays as it is, so no slice ends for better code.
      state.note("stopped optimising the code, as " + reply.obstacle);
      return {};
    }
    job->optimised.insert(sources.begin(), sources.end());
  }
}

} // namespace invivo::campaign
