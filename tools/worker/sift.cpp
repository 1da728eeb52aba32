// Judges a merged corpus as a turn judges the inputs that it starts from.
#include "sandbox/novelty.h"
#include "tools/worker/tasks.h"
#include "tools/worker/verdict.h"

namespace invivo::worker {

Reply sift(Session &session) {
  const Request &request = session.request;
  session.runUnchanged();
  sandbox::Novelty novelty(session.feedback.counters());
  Reply reply;
  for (const Path file : request.seedFiles) {
    const auto input = readFile(file, maxInputSize);
    if (!input)
      return {Reply::Kind::Failed, input.error().message};
    session.clearCounters();
    session.run(request.siftedLayout
                    ? reencodeInput(*input, *request.siftedLayout,
                                    request.plan.layout, request.captured)
                    : *input);
    if (hasRunOutOfTime()) {
      // More are likely to hang. One that is cut short cannot be judged, so it
      // stays.
      session.setTimeout(true);
      reply.usefulInputs.insert(file.filename());
    } else if (const auto finding = identifyFault(session);
               !finding || finding->isHostsFault) {
      (novelty.note() ? reply.usefulInputs : reply.redundantInputs)
          .insert(file.filename());
    }
  }
  return reply;
}

} // namespace invivo::worker
