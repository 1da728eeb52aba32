#include "tools/engine/workers/experiments.h"

#include "capture/image/queries/environment.h"
#include "typesys/support/text.h"

namespace invivo {

Result<ReplayReply> examine(const RunRequest &run, worker::Setup setup,
                            const worker::ReplayTask &task) {
  const auto isTimeout = [](const ReplayReply &reply) {
    return reply.finding && reply.finding->kind == "timeout";
  };
  ReplayReply reply = INVIVO_TRY(ask(run, setup, task));
  if (setup.plan.isUnoptimised && reply.finding &&
      reply.finding->dependsOnTier()) {
    setup.plan.isUnoptimised = false;
    reply = INVIVO_TRY(ask(run, setup, task));
  }
  if (!isTimeout(reply))
    return reply;
  setup.isKnownHang = true;
  if (ReplayReply closer = INVIVO_TRY(ask(run, setup, task)); isTimeout(closer))
    reply.finding = std::move(closer.finding);
  return reply;
}

Result<Reply<worker::CalibrateTask>> chooseUntil(const RunRequest &run,
                                                 worker::Setup setup,
                                                 std::optional<UntilKind> kind,
                                                 worker::CalibrateTask task) {
  setup.plan.until = {true, setup.options.maxSteps.value_or(0)};
  if (kind.value_or(UntilKind::Auto) != UntilKind::Auto)
    return Reply<worker::CalibrateTask>{
        {kind == UntilKind::Exit ? setup.plan.until : Until()}};
  auto reply = INVIVO_TRY(ask(run, setup, task));
  // A probe may be what killed it.
  if (reply.hasDied && std::exchange(task.alsoProbes, false))
    reply = INVIVO_TRY(ask(run, setup, task));
  reply.reason += reply.obstacle;
  return reply;
}

std::string describeUntil(const Until &until) {
  if (!until.goesOn)
    return "end at its return";
  return until.steps == 0 ? "go on to the host's exit"
                          : fmt::format("go on past its return, for at most {}",
                                        counted(until.steps, "step"));
}

std::vector<RefusedCall> refusalsToShow(std::vector<RefusedCall> calls,
                                        const Image &image,
                                        const Snapshot &snapshot) {
  std::erase_if(calls, [&](const RefusedCall &call) {
    std::error_code ignored;
    return call.isOfUnknownPath &&
           !exists(symlink_status(
               Path(snapshot.process.workingFolder) / call.path, ignored));
  });
  const SecretFinder secrets =
      calls.empty() ? SecretFinder() : SecretFinder(image, snapshot);
  for (RefusedCall &call : calls)
    call.path = secrets.redact(call.path);
  return calls;
}

} // namespace invivo
