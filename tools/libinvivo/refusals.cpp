#include "tools/libinvivo/refusals.h"

namespace invivo {

std::vector<worker::RefusedCall>
withoutTrueAnswers(std::vector<worker::RefusedCall> calls,
                   const Snapshot &snapshot) {
  std::erase_if(calls, [&](const worker::RefusedCall &call) {
    std::error_code ignored;
    return call.isOfUnknownPath &&
           !exists(symlink_status(
               Path(snapshot.process.workingFolder) / call.path, ignored));
  });
  return calls;
}

std::vector<std::string>
namesOf(const std::vector<worker::RefusedCall> &calls) {
  std::set<std::string> names;
  for (const worker::RefusedCall &call : calls)
    names.insert(call.name);
  return {names.begin(), names.end()};
}

std::string describeCall(const worker::RefusedCall &call) {
  return fmt::format("system call '{}'{}", call.name,
                     call.path.empty() ? ""
                                       : fmt::format(" on '{}'", call.path));
}

std::string remedyFor(const worker::RefusedCall &call) {
  if (!call.path.empty())
    return "capture a run that reads it, within --file-limit";
  return call.isAfterCall
             ? "end the executions before it, with --until return or "
               "--max-steps"
             : "choose a point that comes after it, or that does not make it";
}

} // namespace invivo
