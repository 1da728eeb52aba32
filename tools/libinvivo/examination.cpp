#include "tools/libinvivo/examination.h"

#include "typesys/support/text.h"

namespace invivo {

Result<worker::Reply> examine(worker::Request request, const RunTask &run) {
  const auto isTimeout = [](const worker::Reply &reply) {
    return reply.finding && reply.finding->kind == "timeout";
  };
  worker::Reply reply = INVIVO_TRY(run(request));
  if (request.plan.isUnoptimised && reply.finding &&
      reply.finding->dependsOnTier()) {
    request.plan.isUnoptimised = false;
    reply = INVIVO_TRY(run(request));
  }
  if (!isTimeout(reply))
    return reply;
  request.expectedKind = "timeout";
  if (worker::Reply closer = INVIVO_TRY(run(request)); isTimeout(closer))
    reply.finding = std::move(closer.finding);
  return reply;
}

void addDirections(worker::Finding &finding, const Path &image,
                   const Path &input) {
  // It works from any folder, and is the same however the paths were typed.
  const auto word = [](const Path &path) {
    std::error_code ignored;
    return printable(shellWord(weakly_canonical(absolute(path), ignored)));
  };
  // Scripts count on the summary being the last line.
  finding.report.insert(
      std::min(finding.report.rfind("SUMMARY: invivo: "),
               finding.report.size()),
      fmt::format("Its ID is {}. To replay it, and with --gdb to debug it:\n"
                  "    invivo replay {} {}\n\n",
                  finding.id, word(image), word(input)));
}

} // namespace invivo
