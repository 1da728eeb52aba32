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

std::string replayCommand(const Path &image, const std::vector<Path> &code,
                          const Path &input) {
  std::string command =
      fmt::format("invivo replay {} {}", shellPath(image), shellPath(input));
  for (const Path &binary : code)
    command += " --code " + shellPath(binary);
  return printable(command);
}

void addDirections(worker::Finding &finding, const Image &image,
                   const Path &input) {
  // It works from any folder, and is the same however the paths were typed.
  const auto whole = [](const Path &path) {
    std::error_code ignored;
    return weakly_canonical(absolute(path), ignored);
  };
  std::vector<Path> code;
  std::ranges::transform(image.newCode, std::back_inserter(code), whole);
  // Scripts count on the summary being the last line.
  std::string command = replayCommand(whole(image.path), code, whole(input));
  for (const std::string &pattern : image.laterExclusions)
    command += " --exclude=" + shellWord(pattern);
  finding.report.insert(
      std::min(finding.report.rfind("SUMMARY: invivo: "),
               finding.report.size()),
      fmt::format("Its ID is {}. To replay it, and with --gdb to debug it:\n"
                  "    {}\n\n",
                  finding.id, command));
}

std::string withoutDirections(std::string report) {
  if (const std::size_t start = report.rfind("\nIts ID is ");
      start != std::string::npos)
    if (const std::size_t end = report.find("\n\n", start + 1);
        end != std::string::npos)
      report.erase(start, end + 1 - start);
  return report;
}

} // namespace invivo
