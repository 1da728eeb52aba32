#include "tools/libinvivo/client/engine_process.h"

#include <invivo/c_api.h>

using invivo::wire::Tree;

struct InvivoJob : invivo::EngineProcess {
  using EngineProcess::EngineProcess;

  std::string text;
};

const char *invivoVersion() { return INVIVO_VERSION; }

InvivoJob *invivoStart(const char *operation, const char *options) try {
  // Copying a tree takes a frame for each level.
  const auto limitDepth = [](int depth, Tree::parse_event_t, const Tree &) {
    constexpr int deepest = 16;
    if (depth > deepest)
      throw std::invalid_argument(
          fmt::format("they are nested more than {} deep", deepest));
    return true;
  };
  return new InvivoJob(operation ? operation : "",
                       Tree::parse(options ? options : "{}", limitDepth));
} catch (const std::bad_alloc &) {
  return nullptr;
} catch (const std::exception &problem) {
  return new (std::nothrow) InvivoJob(fmt::format(
      "cannot read the options ({}); give a JSON object", problem.what()));
}

const char *invivoNext(InvivoJob *job, int milliseconds) try {
  const Tree *event = job->next(milliseconds);
  while (!event && milliseconds < 0)
    event = job->next(milliseconds);
  if (!event)
    return nullptr;
  job->text = event->dump(-1, ' ', false, Tree::error_handler_t::replace);
  return job->text.c_str();
} catch (const std::exception &) {
  return R"({"event":"error","value":"out of memory"})";
}

int invivoDescriptor(const InvivoJob *job) { return job->descriptor(); }
void invivoCancel(const InvivoJob *job) { job->signal(invivo::wire::cancel); }
void invivoFree(InvivoJob *job) { delete job; }
