// The ways in which a program gives up on purpose.
#include "tools/triage/judge/experiments.h"

namespace invivo::worker {
namespace {

using Owner = Frame::Owner;

/// What follows the last words of libstdc++ or libc++ for an uncaught
/// exception: its type. Empty if there are none.
std::string_view findUncaught(std::string_view errors) {
  for (const std::string_view words :
       {"terminate called after throwing an instance of '",
        "uncaught exception of type "})
    if (const std::size_t at = errors.rfind(words);
        at != std::string_view::npos)
      return errors.substr(at + words.size());
  return {};
}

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
  const std::string_view type = findUncaught(errors);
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

bool isCaughtOverflow(const sandbox::Execution &execution) {
  return execution.lastErrors().find(" detected ***") != std::string_view::npos;
}

bool isAssertion(const sandbox::Execution &execution) {
  return execution.fault.kind == sandbox::Fault::Abort &&
         execution.lastErrors().find("Assertion") != std::string_view::npos;
}

Stack throwingPart(const sandbox::Execution &execution, Stack stack) {
  const auto thrower = std::ranges::find_if(stack, isThrow);
  if (thrower != stack.end())
    return {thrower, stack.end()};
  // One that reached a noexcept function has left its thrower behind.
  return findUncaught(execution.lastErrors()).empty() ? Stack() : stack;
}

/// A library may refuse an input by throwing, and an example program need not
/// catch. But it should not let out the standard library's exception, nor any
/// where no caller could catch it, nor another type than its caller expects.
Evidence throwsOnPurpose(Suspect &crash) {
  if (crash.finding.kind != "uncaught-exception")
    return {};
  const Session &session = crash.session;
  const Stack thrown = throwingPart(session.execution, crash.frames);
  const auto user = std::ranges::find_if(
      thrown, [](const Frame *frame) { return frame->owner != Owner::System; });
  if (user == thrown.end() || session.stacks.isHostsOwn(**user))
    return evidenceIf(user != thrown.end() || session.hasRunHost());
  const bool isInLibrarysThread =
      !session.execution.trace.isWithinCall &&
      std::ranges::count(thrown, Owner::Host, &Frame::owner) == 0;
  return evidenceIf(!hasMetNoexcept(crash.frames) &&
                    isThrownOnPurpose(thrown, session.execution.lastErrors()) &&
                    !isInLibrarysThread && !isHostInC(session) &&
                    !hostCatchesOtherTypes(session, thrown));
}

/// Many programs answer a failed allocation by aborting or throwing.
Evidence givesUpForMemory(Suspect &crash) {
  const sandbox::Execution &execution = crash.session.execution;
  return evidenceIf(execution.fault.kind == sandbox::Fault::Abort &&
                    crash.session.heap.hasFailedAllocation() &&
                    !isCaughtOverflow(execution) && !isAssertion(execution));
}

/// Tests are meant to fail on changed input.
Evidence abortsInHost(Suspect &crash) {
  const auto user = std::ranges::find_if(crash.frames, [](const Frame *frame) {
    return frame->owner != Owner::System;
  });
  return evidenceIf(
      crash.finding.kind == "abort" && !crash.finding.isMemoryError &&
      (user == crash.frames.end() ? crash.session.hasRunHost()
                                  : (*user)->owner == Owner::Host));
}

Evidence runsOnInHost(Suspect &crash) {
  return evidenceIf(crash.finding.kind == "timeout" &&
                    crash.session.hasRunHost() &&
                    (!crash.site || crash.site->owner == Owner::Host));
}

/// Hardly any host is written for that.
Evidence failsHostsAllocation(Suspect &crash) {
  Session &session = crash.session;
  return evidenceIf(
      session.heap.hasFailedAllocation() &&
      std::ranges::count(session.stacks.read(session.heap.watch.failed),
                         Owner::Library, &Frame::owner) == 0);
}

} // namespace invivo::worker
