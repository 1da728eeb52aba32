#include "tools/worker/identity.h"

#include "capture/collector/function_names.h"
#include "capture/image/compression.h"
#include "sandbox/guest/signals.h"
#include "typesys/support/words.h"

namespace invivo::worker {
namespace {

using sandbox::execution;
using sandbox::Fault;
using Owner = Frame::Owner;

constexpr std::ptrdiff_t cycleRepeats = 8;

bool isUsers(const Frame &frame) {
  return frame.owner != Owner::System && !frame.file.empty();
}

std::ptrdiff_t repeatsOf(const Frame &frame, Stack stack) {
  return std::ranges::count(stack, frame.function, &Frame::function);
}

/// The same for every instance of a template.
std::string stableName(const std::string &linkageName) {
  std::string name;
  int depth = 0;
  for (const char letter : qualifiedName(linkageName)) {
    depth += letter == '<' ? 1 : 0;
    if (depth == 0)
      name += letter;
    depth -= letter == '>' && depth > 0 ? 1 : 0;
  }
  return name;
}

/// Of the frame's line, or of the next one that has any.
std::uint32_t markOf(const Session &session, const Frame &frame,
                     bool overfills) {
  const CompiledFile *own = session.fileOf(frame);
  for (const CompiledFile &file :
       own ? std::span(own, 1) : std::span(session.files)) {
    const auto marks = file.lineMarks.find(frame.file);
    if (marks == file.lineMarks.end())
      continue;
    const auto next = std::ranges::lower_bound(marks->second, frame.line, {},
                                               &CompiledFile::LineMark::line);
    if (next != marks->second.end())
      return overfills && next->line == frame.line && next->writeMark != 0
                 ? next->writeMark
                 : next->mark;
  }
  return frame.line - frame.functionLine;
}

/// Inputs take different ways round one recursion, so it goes by all the
/// functions that can call each other. Empty if the stack shows no cycle.
std::string cycleOf(const Session &session, Stack stack) {
  std::set<std::string> names;
  std::map<std::string_view, std::ptrdiff_t> counts;
  for (const Frame *frame : stack) {
    if (!isUsers(*frame) || ++counts[frame->function] != cycleRepeats)
      continue;
    const CompiledFile *file = session.fileOf(*frame);
    names.insert(stableName(file && file->cycles.contains(frame->function)
                                ? file->cycles.at(frame->function)
                                : frame->function));
  }
  return names.empty() ? "" : *names.begin();
}

std::string placeOf(const Session &session, const Finding &finding,
                    Stack stack) {
  if (execution.fault.kind == Fault::StackOverflow)
    if (std::string cycle = cycleOf(session, stack); !cycle.empty())
      return cycle;
  // Each host has callbacks of its own, in which one bug of the library shows.
  auto frame = std::ranges::find(stack, Owner::Library, &Frame::owner);
  if (frame == stack.end())
    frame = std::ranges::find_if(
        stack, [](const Frame *one) { return isUsers(*one); });
  if (frame == stack.end())
    return session.request.plan.point.linkageName;
  // One missing check of an index shows wherever that index is written through.
  const bool overfills = finding.kind.ends_with("buffer-overflow") &&
                         execution.fault.access == sandbox::Access::Write;
  return fmt::format("{} {} {}", Path((*frame)->file).filename().string(),
                     stableName((*frame)->function),
                     markOf(session, **frame, overfills));
}

std::string hashOf(const Finding &finding, const std::string &place) {
  return contentId(fmt::format("{} {} {}", finding.kind, place,
                               !finding.doubt.empty()))
      .substr(0, 8);
}

struct FlaggedFunction {
  const CompiledFile::FunctionLines *lines = nullptr;
  /// For each block, whether it ran just before the timeout.
  const std::uint8_t *flags = nullptr;
};

FlaggedFunction findFlags(const Session &session, const Frame &frame) {
  const CompiledFile *file = session.fileOf(frame);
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

/// The outermost loop that still goes round: those within it do end, and those
/// around it wait. Failing that a recursion, or the innermost frame.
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

const Frame *chooseSite(Stack stack) {
  std::map<std::string_view, std::pair<const Frame *, unsigned>> seen;
  const Frame *innermost = nullptr;
  for (const Frame *frame : stack) {
    if (!isUsers(*frame))
      continue;
    if (execution.fault.kind != Fault::StackOverflow)
      return frame;
    innermost = innermost ? innermost : frame;
    auto &[outermost, count] = seen[frame->function];
    outermost = frame;
    ++count;
  }
  for (const auto &[name, entry] : seen)
    if (entry.second >= cycleRepeats)
      return entry.first;
  return innermost;
}

Stack withoutAllocators(Stack stack) {
  // The heaviest call is only known by its innermost frame.
  if (execution.fault.kind != Fault::Leak &&
      (execution.fault.kind != Fault::OutOfMemory ||
       execution.fault.heaviestBytes != 0))
    return stack;
  const auto caller = std::ranges::find_if(stack, [](const Frame *frame) {
    return frame->owner == Owner::Library &&
           !hasWord(baseName(frame->function), {},
                    {"alloc", "allocate", "dup"});
  });
  return caller == stack.end() ? stack : Stack(caller, stack.end());
}

Stack withoutFailureHelpers(const Session &session, Stack stack) {
  const Fault fault = execution.fault.kind;
  // Some give up by writing to a null pointer.
  if (fault != Fault::Abort &&
      (fault != Fault::Segv || execution.fault.address >= pageSize ||
       execution.fault.access != sandbox::Access::Write))
    return stack;
  const auto nextUsers = [&](Stack::iterator from) {
    return std::find_if(from, stack.end(),
                        [](const Frame *one) { return isUsers(*one); });
  };
  using Kind = CompiledFile::FailureHelper;
  bool neverReturns = false;
  for (auto frame = nextUsers(stack.begin()); frame != stack.end();) {
    const CompiledFile *file = session.fileOf(**frame);
    const auto caller = nextUsers(frame + 1);
    if (!file || !file->failureHelpers.contains((*frame)->function) ||
        caller == stack.end() || (*caller)->owner != Owner::Library)
      break;
    const Kind kind = file->failureHelpers.at((*frame)->function);
    if (kind == Kind::WithCallee && !neverReturns)
      break;
    neverReturns = kind != Kind::OnRequest;
    stack = {caller, stack.end()};
    frame = stack.begin();
  }
  return stack;
}

std::string findingId(const Session &session, const Finding &finding,
                      Stack stack) {
  const Stack outer = withoutFailureHelpers(session, stack);
  return hashOf(finding, placeOf(session, finding, stack) +
                             (outer.size() == stack.size()
                                  ? ""
                                  : " " + placeOf(session, finding, outer)));
}

std::string sharedFindingId(const Session &session, const Finding &finding,
                            Stack stack) {
  if (withoutFailureHelpers(session, stack).size() != stack.size())
    return hashOf(finding, placeOf(session, finding, stack));
  // Calls of the C library that were merged into one had their function's line.
  const auto frame = std::ranges::find(stack, Owner::Library, &Frame::owner);
  if (!execution.fault.function || frame == stack.end())
    return {};
  Frame merged = **frame;
  merged.line = merged.functionLine;
  const std::array only = {static_cast<const Frame *>(&merged)};
  std::string id = hashOf(finding, placeOf(session, finding, only));
  return id == finding.id ? "" : id;
}

std::string functionWideId(Session &session, const Finding &finding) {
  for (const Frame *frame : session.stacks.read(execution.trace)) {
    const CompiledFile *file = session.fileOf(*frame);
    if (frame->owner == Owner::Library && file &&
        std::ranges::count(file->helpers, frame->function) == 0)
      return hashOf(finding,
                    fmt::format("{} {}", Path(frame->file).filename().string(),
                                stableName(frame->function)));
  }
  return {};
}

std::string formerFindingId(const Plan &plan, const Finding &finding,
                            const Frame *site) {
  const Fault fault = execution.fault.kind;
  if (!site || fault == Fault::Timeout)
    return hashOf(finding, plan.point.linkageName);
  return hashOf(
      finding,
      fmt::format(
          "{} {} {}", Path(site->file).filename().string(), site->function,
          fault == Fault::StackOverflow ? 0 : site->line - site->functionLine));
}

FaultStack readFaultStack(Session &session) {
  std::vector<const Frame *> frames = session.stacks.read(execution.trace);
  if (execution.fault.kind != Fault::Timeout)
    return {frames};
  if (sandbox::flagsOfLastTicks.empty()) {
    const Frame *site = chooseSite(frames);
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
  const auto physical = std::ranges::find(execution.trace.frames, start.address,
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
