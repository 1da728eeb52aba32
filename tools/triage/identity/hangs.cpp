#include "tools/triage/identity/hangs.h"

namespace invivo::worker {

namespace {
using sandbox::Fault;
using Owner = Frame::Owner;

std::ptrdiff_t repeatsOf(const Frame &frame, Stack stack) {
  return std::ranges::count(stack, frame.function, &Frame::function);
}

struct FlaggedFunction {
  const CompiledFile::FunctionLines *lines = nullptr;
  /// For each block, whether it ran just before the timeout.
  const std::uint8_t *flags = nullptr;
};

FlaggedFunction findFlags(const Session &session, const Frame &frame) {
  const CompiledFile *file = frame.compiled;
  if (!file)
    return {};
  const std::uint8_t *flags = pointerAt(
      session.linked.code.counters[file - session.files.data()].begin);
  for (const CompiledFile::FunctionLines &function : file->lines) {
    if (function.linkageName == frame.function)
      return {&function, flags};
    flags += function.blocks.size();
  }
  return {};
}

Loop wholeOf(const Frame &frame) {
  return {frame.file, stableName(frame.function), frame.functionLine,
          UINT32_MAX};
}

bool mayBeBetween(const Frame &frame, std::uint32_t firstLine,
                  std::uint32_t lastLine) {
  // Code that belongs to no line is given its function's.
  return (firstLine <= frame.line && frame.line <= lastLine) ||
         frame.line == frame.functionLine;
}

std::optional<Loop> turningLoop(const Session &session, const Frame &frame) {
  const auto [lines, flags] = findFlags(session, frame);
  if (lines)
    for (const CompiledFile::Loop &loop : lines->loops)
      if (flags[loop.header] != 0 &&
          mayBeBetween(frame, loop.firstLine, loop.lastLine))
        return Loop{frame.file, stableName(frame.function), loop.firstLine,
                    loop.lastLine};
  return std::nullopt;
}

/// Finds the outermost loop that is still going round: the loops inside it do
/// end, and those around it are waiting. Failing that, a recursion, or else the
/// innermost frame.
std::optional<std::pair<std::size_t, Loop>> findHang(const Session &session,
                                                     Stack stack, Owner owner) {
  for (std::size_t i = stack.size(); i-- > 0;)
    if (stack[i]->owner == owner)
      if (const auto loop = turningLoop(session, *stack[i]))
        return std::pair(i, *loop);
  for (std::size_t i = stack.size(); i-- > 0;)
    if (const std::uint8_t *flags = findFlags(session, *stack[i]).flags;
        stack[i]->owner == owner && flags && *flags != 0 &&
        repeatsOf(*stack[i], stack) > 1)
      return std::pair(i, wholeOf(*stack[i]));
  const auto innermost = std::ranges::find(stack, owner, &Frame::owner);
  if (innermost == stack.end())
    return std::nullopt;
  return std::pair(innermost - stack.begin(), wholeOf(**innermost));
}

} // namespace

FaultStack readFaultStack(Session &session) {
  std::vector<const Frame *> frames =
      session.stacks.read(session.execution.trace);
  if (session.execution.fault.kind != Fault::Timeout)
    return {frames};
  if (session.flagsOfLastTicks.empty()) {
    const Frame *site = identityIn(session).chooseSite(frames);
    return {frames, site ? std::optional(wholeOf(*site)) : std::nullopt};
  }
  auto hang = findHang(session, frames, Owner::Library);
  if (!hang)
    hang = findHang(session, frames, Owner::Host);
  if (!hang)
    return {frames};
  frames.erase(frames.begin(),
               frames.begin() + static_cast<std::ptrdiff_t>(hang->first));
  // Where in the loop the time ran out is chance.
  Frame start = *frames.front();
  start.line = hang->second.firstLine;
  start.column = 0;
  const auto physical =
      std::ranges::find(session.execution.trace.frames, start.address,
                        &sandbox::Trace::Frame::address);
  start.address = physical->functionStart;
  frames.front() = session.stacks.keep(std::move(start));
  return {frames, hang->second};
}

bool isWithin(const Loop &loop, Stack stack) {
  return std::ranges::any_of(stack, [&](const Frame *frame) {
    return frame->file == loop.file &&
           mayBeBetween(*frame, loop.firstLine, loop.lastLine) &&
           stableName(frame->function) == loop.function;
  });
}

} // namespace invivo::worker
