#include "tools/protocol/engine_process.h"

#include "tools/libinvivo/include/invivo/c_api.h"

struct InvivoJob : invivo::EngineProcess {
  using EngineProcess::EngineProcess;

  std::string text;
};

const char *invivoVersion() { return INVIVO_VERSION; }

InvivoJob *invivoStart(const char *operation, const char *options) try {
  constexpr int deepest = 16;
  return new InvivoJob(operation ? operation : "",
                       invivo::parseJson(options ? options : "{}", deepest));
} catch (const std::bad_alloc &) {
  return nullptr;
} catch (const std::exception &problem) {
  return new (std::nothrow) InvivoJob(fmt::format(
      "cannot read the options ({}); give a JSON object", problem.what()));
}

const char *invivoNext(InvivoJob *job, int milliseconds) try {
  const invivo::Json *event = job->next(milliseconds);
  while (!event && milliseconds < 0)
    event = job->next(milliseconds);
  if (!event)
    return nullptr;
  job->text = job->eventText();
  return job->text.c_str();
} catch (const std::exception &) {
  return R"({"event":"error","value":"out of memory"})";
}

int invivoDescriptor(const InvivoJob *job) { return job->descriptor(); }
void invivoCancel(const InvivoJob *job) { job->signal(invivo::wire::cancel); }
void invivoFree(InvivoJob *job) { delete job; }
