// Gets the files that turns have run as quick code optimised.
#include "tools/libinvivo/campaign/stages.h"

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

Result<> optimise(Lane &lane, const std::function<bool()> &isOver) {
  State &state = lane.state;
  const auto onTick = [&](worker::Status &, std::uint64_t) -> Result<> {
    return isOver() ? interrupted() : Result<>();
  };
  for (;; state.optimisations.pop_front()) {
    state.changed.wait(
        state.mutex, [&] { return isOver() || !state.optimisations.empty(); });
    if (isOver())
      return {};
    const auto &[job, sources] = state.optimisations.front();
    worker::Request request = requestFor(job->target, state.scratch);
    request.task = worker::Request::Task::Compile;
    request.optimised = sources;
    request.waypoints = waypointsFor(state, *job);
    if (const worker::Reply reply = INVIVO_TRY(
            lane.runOnce(job->point, job->target, request, {onTick}));
        reply.hasDied) {
      // The queue stays as it is, so no turn ends for better code.
      state.note("stopped optimising the code, as " + reply.message);
      return {};
    }
    job->optimised.insert(sources.begin(), sources.end());
  }
}

} // namespace invivo::campaign
