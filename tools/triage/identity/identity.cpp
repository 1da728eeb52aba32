#include "tools/triage/identity/identity.h"

#include "capture/collector/code/function_names.h"
#include "typesys/support/compression.h"
#include "typesys/support/names.h"

namespace invivo::worker {
namespace {

using sandbox::Fault;
using Owner = Frame::Owner;

constexpr std::ptrdiff_t cycleRepeats = 8;

bool isUsers(const Frame &frame) {
  return frame.owner != Owner::System && !frame.file.empty();
}

/// Names a recursion by all the functions that can call each other, since
/// inputs take different ways round it. With a frame that is in it, or null if
/// the stack shows no cycle.
std::pair<std::string, const Frame *> cycleOf(Stack stack) {
  std::map<std::string, const Frame *> names;
  std::map<std::string_view, std::ptrdiff_t> counts;
  for (const Frame *frame : stack) {
    if (!isUsers(*frame) || ++counts[frame->function] != cycleRepeats)
      continue;
    const CompiledFile *file = frame->compiled;
    const std::string &first = file && file->cycles.contains(frame->function)
                                   ? file->cycles.at(frame->function)
                                   : frame->function;
    // Only a function that is its own cycle's first says which overload it is.
    const Frame *&known = names[stableName(first)];
    known = !known || first == frame->function ? frame : known;
  }
  if (names.empty())
    return {};
  return *names.begin();
}

/// Earlier releases gave a doubtful crash another ID than a finding.
std::string hashOf(const std::string &kind, const std::string &place,
                   bool isOfDoubt = false) {
  return contentId(fmt::format("{} {} {}", kind, place, isOfDoubt))
      .substr(0, 8);
}

/// Which of these an access gives depends on the buffer, and not on the bug.
constexpr std::array overflowKinds = {
    "heap-buffer-overflow", "stack-buffer-overflow", "global-buffer-overflow"};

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

/// Of the frame's line, or of the next one that has any code.
const CompiledFile::LineMark *Identity::markOf(const Frame &frame) const {
  const CompiledFile *own = frame.compiled;
  for (const CompiledFile &file : own ? std::span(own, 1) : files) {
    const auto marks = file.lineMarks.find(frame.file);
    if (marks == file.lineMarks.end())
      continue;
    const auto next = std::ranges::lower_bound(marks->second, frame.line, {},
                                               &CompiledFile::LineMark::line);
    if (next != marks->second.end())
      return &*next;
  }
  return nullptr;
}

Identity::Naming Identity::namingOf(const Finding &finding) const {
  return {
      (finding.kind.ends_with("buffer-overflow") || finding.isOutOfBounds()) &&
      fault.access == sandbox::Access::Write};
}

std::string Identity::placeOf(Stack stack, Naming naming) const {
  // A plain mark counts the lines of all overloads together, but these two
  // do not.
  const auto withOverload = [&](const std::string &name, const Frame &frame) {
    const auto *mark = naming.countsOverloads ? markOf(frame) : nullptr;
    return mark && mark->overload > 0
               ? fmt::format("{} #{}", name, mark->overload)
               : name;
  };
  if (fault.kind == Fault::StackOverflow)
    if (const auto [name, frame] = cycleOf(stack); frame)
      return name == stableName(frame->function) ? withOverload(name, *frame)
                                                 : name;
  // The library's frame comes first, since one bug of the library can show in
  // any host's callbacks.
  auto found = std::ranges::find(stack, Owner::Library, &Frame::owner);
  if (found == stack.end())
    found = std::ranges::find_if(
        stack, [](const Frame *one) { return isUsers(*one); });
  if (found == stack.end())
    return point;
  const Frame &frame = **found;
  const std::string function = Path(frame.file).filename().string() + ' ' +
                               stableName(frame.function) + ' ';
  const auto *mark = markOf(frame);
  if (!mark)
    return function + std::to_string(frame.line - frame.functionLine);
  if (naming.overfills && mark->line == frame.line && mark->writeMark != 0)
    return withOverload(function + std::to_string(mark->writeMark), frame);
  return function +
         std::to_string(naming.isFortified ? mark->fortifiedMark : mark->mark);
}

std::string Identity::wholePlaceOf(Stack stack, Naming naming) const {
  const Stack outer = withoutFailureHelpers(stack);
  return placeOf(stack, naming) +
         (outer.size() == stack.size() ? "" : " " + placeOf(outer, naming));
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

Stack Identity::withoutAllocators(Stack stack, bool asksDeclarations) const {
  // For the allocation that holds the most memory, only the innermost frame is
  // known.
  if (fault.kind != Fault::Leak &&
      (fault.kind != Fault::OutOfMemory || fault.heaviestBytes != 0))
    return stack;
  const auto caller = std::ranges::find_if(stack, [&](const Frame *frame) {
    const bool isDeclared =
        asksDeclarations && frame->compiled &&
        std::ranges::count(frame->compiled->allocators, frame->function) > 0;
    return frame->owner == Owner::Library && !isDeclared &&
           !suggests(baseName(frame->function), Meaning::Allocates);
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
  return hashOf(finding.kind, wholePlaceOf(stack, namingOf(finding)));
}

std::string Identity::idOfCause(const std::string &cause, Stack stack) const {
  return hashOf(cause, placeOf(stack, {}));
}

std::vector<Alias> Identity::aliasesOf(const Finding &finding, Stack stack,
                                       Stack whole) const {
  std::vector<Alias> aliases;
  const auto addAs = [&](const std::string &id, bool isShared) {
    if (id != finding.id && std::ranges::count(aliases, id, &Alias::id) == 0)
      aliases.push_back({id, isShared});
  };
  const auto add = [&](const std::string &place, bool isShared) {
    addAs(hashOf(finding.kind, place), isShared);
    if (finding.isDoubtful())
      addAs(hashOf(finding.kind, place, true), isShared);
  };
  const Naming naming = namingOf(finding);
  add(wholePlaceOf(stack, naming), false);
  // An index that is far enough out hits no memory at all.
  const bool isWild = finding.kind == "segv" && fault.address >= 1ULL << 32;
  if (isWild || finding.isOutOfBounds() ||
      std::ranges::count(overflowKinds, finding.kind) > 0)
    for (const char *kind : overflowKinds)
      addAs(hashOf(kind, wholePlaceOf(
                             stack, {fault.access == sandbox::Access::Write})),
            false);

  if (finding.isOutOfBounds() || finding.isUninitialised())
    return aliases;
  // The rest are those of earlier releases. First by the line's distance from
  // the start of its function.
  const Frame *site = chooseSite(whole);
  add(!site || fault.kind == Fault::Timeout
          ? point
          : fmt::format("{} {} {}", Path(site->file).filename().string(),
                        site->function,
                        fault.kind == Fault::StackOverflow
                            ? 0
                            : site->line - site->functionLine),
      fault.kind == Fault::Timeout ||
          site != chooseSite(withoutFailureHelpers(stack)));
  const auto frame = std::ranges::find(stack, Owner::Library, &Frame::owner);
  if (const auto *mark = frame == stack.end() ? nullptr : markOf(**frame);
      mark && mark->fortifiedMark != mark->mark)
    add(wholePlaceOf(stack, {.isFortified = true}), false);
  add(wholePlaceOf(withoutAllocators(whole, false), {naming.overfills, false}),
      true);
  if (withoutFailureHelpers(stack).size() != stack.size()) {
    // By the helper alone, whichever check had failed.
    add(placeOf(stack, naming), true);
  } else if (fault.function && frame != stack.end()) {
    // Calls of the C library that the optimiser merged had their function's
    // line.
    Frame merged = **frame;
    merged.line = merged.functionLine;
    add(placeOf(std::array<const Frame *, 1>{&merged}, naming), true);
  }
  return aliases;
}

std::string functionWideId(const Finding &finding, Stack stack) {
  for (const Frame *frame : stack) {
    const CompiledFile *file = frame->compiled;
    if (frame->owner == Owner::Library && file &&
        std::ranges::count(file->helpers, frame->function) == 0)
      return hashOf(finding.kind,
                    fmt::format("{} {}", Path(frame->file).filename().string(),
                                stableName(frame->function)));
  }
  return {};
}

} // namespace invivo::worker
