#include "tools/libinvivo/until.h"

#include "typesys/support/text.h"

namespace invivo {

Result<UntilChoice> chooseUntil(const UntilOptions &options,
                                worker::Request request,
                                const RunTask &runSurvey) {
  if (options.kind == UntilOptions::Kind::Return)
    return UntilChoice();
  request.plan.until = {true, options.steps};
  if (options.kind == UntilOptions::Kind::Exit)
    return UntilChoice{request.plan.until};
  request.task = worker::Request::Task::Survey;
  worker::Reply reply = INVIVO_TRY(runSurvey(request));
  if (reply.finding)
    reply.finding->input = encodeInput(request.captured);
  return UntilChoice{reply.until, reply.message, reply.finding,
                     reply.shortShare};
}

std::string describeUntil(const Until &until) {
  if (!until.goesOn)
    return "end at its return";
  return until.steps == 0 ? "go on to the host's exit"
                          : fmt::format("go on past its return, for at most {}",
                                        counted(until.steps, "step"));
}

} // namespace invivo
