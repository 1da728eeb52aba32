// Whether an exception that nobody caught is the library's fault.
#include "tools/triage/judge/doubts.h"

namespace invivo::worker {
namespace {

using Owner = Frame::Owner;

constexpr std::string_view lastWords =
    "terminate called after throwing an instance of '";

bool isThrow(const Frame *frame) {
  return frame->function == "__cxa_throw" ||
         frame->function == "__cxa_rethrow" ||
         frame->function.starts_with("_ZSt17rethrow_exception");
}

/// The C++ library aborts straight from the throw if there is no handler. If
/// the unwinder is on the stack, the exception has met a function that may not
/// throw.
bool hasMetNoexcept(Stack stack) {
  const auto thrower = std::ranges::find_if(stack, isThrow);
  return thrower == stack.end() ||
         std::any_of(stack.begin(), thrower, [](const Frame *frame) {
           return frame->function.starts_with("_Unwind_");
         });
}

/// Whether the type is one that `at` or `stoi` throws. After a rethrow, the
/// type is the only sign of where it came from.
bool hasStandardType(std::string_view errors) {
  const std::size_t at = errors.rfind(lastWords);
  const std::string_view type =
      at == std::string_view::npos ? "" : errors.substr(at + lastWords.size());
  return std::ranges::any_of(
      std::array{"std::out_of_range", "std::invalid_argument",
                 "std::length_error", "std::bad_"},
      [&](const char *name) { return type.starts_with(name); });
}

bool isThrownOnPurpose(Stack thrown, std::string_view errors) {
  const bool isRethrown = thrown.front()->function != "__cxa_throw";
  const auto thrower =
      std::ranges::find_if(thrown.subspan(1), [](const Frame *frame) {
        return frame->function.find("throw_with_nested") == std::string::npos;
      });
  return thrower != thrown.end() && (*thrower)->owner != Owner::System &&
         !(isRethrown && hasStandardType(errors));
}

/// A host that was built without -g has no lines.
bool isCatcher(const Session &session, const std::string &function,
               std::uint32_t line) {
  return std::ranges::any_of(session.files, [&](const CompiledFile &file) {
    const auto found = file.catchers.find(function);
    return found != file.catchers.end() &&
           (line == 0 || std::ranges::count(found->second, line) > 0);
  });
}

bool hostCatchesOtherTypes(const Session &session, Stack stack) {
  return std::ranges::any_of(stack,
                             [&](const Frame *frame) {
                               return frame->owner == Owner::Host &&
                                      isCatcher(session, frame->function,
                                                frame->line);
                             }) ||
         (session.execution.trace.isWithinCall &&
          std::ranges::any_of(
              session.snapshot.callers, [&](const StackFrame &frame) {
                return isCatcher(session, frame.function, frame.line);
              }));
}

bool isHostInC(const Session &session) {
  return std::ranges::any_of(
      session.snapshot.files, [&](const LoadedFile &file) {
        const SourceFile &source = session.image.sourceFiles[file.source];
        return source.path.ends_with(".c") &&
               std::ranges::count(source.functions, "main",
                                  &DefinedFunction::linkageName) > 0;
      });
}

} // namespace

bool hasUncaughtException(const sandbox::Execution &execution) {
  return execution.lastErrors().find("terminate called after throwing") !=
         std::string_view::npos;
}

Stack throwingPart(const sandbox::Execution &execution, Stack stack) {
  const auto thrower = std::ranges::find_if(stack, isThrow);
  if (thrower != stack.end())
    return {thrower, stack.end()};
  // One that reached a noexcept function has left its thrower behind.
  return hasUncaughtException(execution) ? stack : Stack();
}

bool isExceptionAFault(const Session &session, Stack stack) {
  const Stack thrown = throwingPart(session.execution, stack);
  const auto user = std::ranges::find_if(
      thrown, [](const Frame *frame) { return frame->owner != Owner::System; });
  if (user == thrown.end() || session.stacks.isHostsOwn(**user))
    return user == thrown.end() && !session.hasLeftCall();
  const bool isInLibrarysThread =
      !session.execution.trace.isWithinCall &&
      std::ranges::count(thrown, Owner::Host, &Frame::owner) == 0;
  return hasMetNoexcept(stack) ||
         !isThrownOnPurpose(thrown, session.execution.lastErrors()) ||
         isInLibrarysThread || isHostInC(session) ||
         hostCatchesOtherTypes(session, thrown);
}

} // namespace invivo::worker
