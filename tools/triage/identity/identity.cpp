#include "tools/triage/identity/identity.h"

#include "capture/collector/code/function_names.h"
#include "typesys/support/compression.h"
#include "typesys/support/words.h"

namespace invivo::worker {
namespace {

using sandbox::Fault;
using Owner = Frame::Owner;

constexpr std::ptrdiff_t cycleRepeats = 8;

bool isUsers(const Frame &frame) {
  return frame.owner != Owner::System && !frame.file.empty();
}

/// Names a recursion by all the functions that can call each other, since
/// inputs take different ways round it. Empty if the stack shows no cycle.
std::string cycleOf(Stack stack) {
  std::set<std::string> names;
  std::map<std::string_view, std::ptrdiff_t> counts;
  for (const Frame *frame : stack) {
    if (!isUsers(*frame) || ++counts[frame->function] != cycleRepeats)
      continue;
    const CompiledFile *file = frame->compiled;
    names.insert(stableName(file && file->cycles.contains(frame->function)
                                ? file->cycles.at(frame->function)
                                : frame->function));
  }
  return names.empty() ? "" : *names.begin();
}

std::string hashOf(const Finding &finding, const std::string &place) {
  return contentId(
             fmt::format("{} {} {}", finding.kind, place, finding.isDoubtful()))
      .substr(0, 8);
}

} // namespace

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

/// A hash of the code on the frame's line, or on the next one that has any.
std::uint32_t Identity::markOf(const Frame &frame, bool overfills) const {
  const CompiledFile *own = frame.compiled;
  for (const CompiledFile &file : own ? std::span(own, 1) : files) {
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

std::string Identity::placeOf(const Finding &finding, Stack stack) const {
  if (fault.kind == Fault::StackOverflow)
    if (std::string cycle = cycleOf(stack); !cycle.empty())
      return cycle;
  // The library's frame comes first, since one bug of the library can show in
  // any host's callbacks.
  auto frame = std::ranges::find(stack, Owner::Library, &Frame::owner);
  if (frame == stack.end())
    frame = std::ranges::find_if(
        stack, [](const Frame *one) { return isUsers(*one); });
  if (frame == stack.end())
    return point;
  // One missing bounds check shows at every line that writes through that
  // index, so those lines share a mark.
  const bool overfills = finding.kind.ends_with("buffer-overflow") &&
                         fault.access == sandbox::Access::Write;
  return fmt::format("{} {} {}", Path((*frame)->file).filename().string(),
                     stableName((*frame)->function),
                     markOf(**frame, overfills));
}

const Frame *Identity::chooseSite(Stack stack) const {
  std::map<std::string_view, std::pair<const Frame *, unsigned>> seen;
  const Frame *innermost = nullptr;
  for (const Frame *frame : stack) {
    if (!isUsers(*frame))
      continue;
    if (fault.kind != Fault::StackOverflow)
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

Stack Identity::withoutAllocators(Stack stack) const {
  // For the allocation that holds the most memory, only the innermost frame is
  // known.
  if (fault.kind != Fault::Leak &&
      (fault.kind != Fault::OutOfMemory || fault.heaviestBytes != 0))
    return stack;
  const auto caller = std::ranges::find_if(stack, [](const Frame *frame) {
    return frame->owner == Owner::Library &&
           !hasWord(baseName(frame->function), {},
                    {"alloc", "allocate", "dup"});
  });
  return caller == stack.end() ? stack : Stack(caller, stack.end());
}

Stack Identity::withoutFailureHelpers(Stack stack) const {
  // Some give up by writing to a null pointer.
  if (fault.kind != Fault::Abort &&
      (fault.kind != Fault::Segv || fault.address >= pageSize ||
       fault.access != sandbox::Access::Write))
    return stack;
  const auto nextUsers = [&](Stack::iterator from) {
    return std::find_if(from, stack.end(),
                        [](const Frame *one) { return isUsers(*one); });
  };
  using Kind = CompiledFile::FailureHelper;
  bool neverReturns = false;
  for (auto frame = nextUsers(stack.begin()); frame != stack.end();) {
    const CompiledFile *file = (*frame)->compiled;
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

std::string Identity::idOf(const Finding &finding, Stack stack) const {
  const Stack outer = withoutFailureHelpers(stack);
  return hashOf(
      finding,
      placeOf(finding, stack) +
          (outer.size() == stack.size() ? "" : " " + placeOf(finding, outer)));
}

std::vector<Alias> Identity::aliasesOf(const Finding &finding, Stack stack,
                                       Stack whole) const {
  // By the line's distance from the start of its function.
  const Frame *site = chooseSite(whole);
  std::vector<Alias> aliases = {
      {hashOf(finding,
              !site || fault.kind == Fault::Timeout
                  ? point
                  : fmt::format("{} {} {}",
                                Path(site->file).filename().string(),
                                site->function,
                                fault.kind == Fault::StackOverflow
                                    ? 0
                                    : site->line - site->functionLine)),
       fault.kind == Fault::Timeout}};
  const auto frame = std::ranges::find(stack, Owner::Library, &Frame::owner);
  if (withoutFailureHelpers(stack).size() != stack.size()) {
    // By the helper alone, whichever check had failed.
    aliases.push_back({hashOf(finding, placeOf(finding, stack)), true});
  } else if (fault.function && frame != stack.end()) {
    // Calls of the C library that the optimiser merged had their function's
    // line.
    Frame merged = **frame;
    merged.line = merged.functionLine;
    const std::array<const Frame *, 1> only = {&merged};
    aliases.push_back({hashOf(finding, placeOf(finding, only)), true});
  }
  std::erase_if(aliases,
                [&](const Alias &alias) { return alias.id == finding.id; });
  return aliases;
}

std::string functionWideId(const Finding &finding, Stack stack) {
  for (const Frame *frame : stack) {
    const CompiledFile *file = frame->compiled;
    if (frame->owner == Owner::Library && file &&
        std::ranges::count(file->helpers, frame->function) == 0)
      return hashOf(finding,
                    fmt::format("{} {}", Path(frame->file).filename().string(),
                                stableName(frame->function)));
  }
  return {};
}

} // namespace invivo::worker
