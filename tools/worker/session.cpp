#include "tools/worker/session.h"

#include "jit/object_store.h"
#include "tools/worker/start_up.h"

#include <malloc.h>

namespace invivo::worker {

Session::Session(const Request &request, const Image &image)
    : request(request), snapshot(image.snapshots.at(request.plan.snapshot)),
      point(image.pointOf(snapshot)), library(image, snapshot),
      sandbox(image, snapshot), image(image) {}

Result<> Session::start(Flavour flavour, Status &status) {
  INVIVO_TRY(claimAddresses(sandbox));
  files = INVIVO_TRY(compileSnapshot(image, snapshot, flavour,
                                     request.scratchFolder,
                                     [&] { ++status.compiledFiles; }));
  linked = INVIVO_TRY(
      linkFiles(image, snapshot, files, sandbox::Sandbox::symbols()));
  // The compiler's memory would otherwise stay for the whole campaign.
  malloc_trim(0);
  INVIVO_TRY(sandbox.start(linked.code, request.plan.limits));
  status.isRunningCode = true;
  return {};
}

const sandbox::Execution &Session::run(std::string_view input) {
  decodeInput(request.plan.layout, input, request.captured, values);
  return sandbox.run(request.plan.layout, values);
}

const sandbox::Execution &Session::runUnchanged() {
  return sandbox.run({}, {});
}

} // namespace invivo::worker
