// Lets runs of a program skip all that comes before its input. They give the
// same as runs from main, less the coverage of that part.
#include "sandbox/kernel/files/places.h"
#include "sandbox/memory/fake_stack.h"
#include "sandbox/sandbox.h"

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t mostCheckpointBytes = 256 * megabyte;

std::string_view commandLineOf(const Layout &layout,
                               const std::vector<FieldValue> &values) {
  const auto field =
      std::ranges::find(layout, Field::Kind::CommandLine, &Field::kind);
  return field == layout.end() ? "" : values[field - layout.begin()].bytes;
}

} // namespace

bool Sandbox::runToInput(const Layout &layout,
                         const std::vector<FieldValue> &values) {
  restore();
  if (!setArguments(layout, values))
    return false;
  std::vector<Node *> files;
  for (const Field &field : layout)
    if (field.kind == Field::Kind::HostFile)
      files.emplace_back(findNode(field.path))->isAwaited = true;
  const int usedFakeStack = std::exchange(usesFakeStack, 0);
  traps = {.trapsAllCalls = true};
  runGuest(registers, code.entry);
  traps = {};
  usesFakeStack = usedFakeStack;
  for (Node *file : files)
    file->isAwaited = false;
  return execution.ending == Ending::AtInput;
}

std::optional<std::uint64_t>
Sandbox::addCheckpoint(const Layout &layout,
                       const std::vector<FieldValue> &values) {
  if (checkpointBytes > mostCheckpointBytes)
    return std::nullopt;
  layoutOfCheckpoints = &layout;
  const auto [entry, isNew] =
      checkpoints.try_emplace(std::string(commandLineOf(layout, values)));
  std::unique_ptr<Checkpoint> &checkpoint = entry->second;
  if (isNew) {
    if (runToInput(layout, values) && !continuation.hasLeftCall)
      checkpoint = Checkpoint::take(code, newest);
    newest = checkpoint ? checkpoint.get() : newest;
    checkpointBytes += checkpoint ? checkpoint->size : 0;
  }
  return checkpoint ? std::optional(checkpoint->steps()) : std::nullopt;
}

void Sandbox::dropCheckpoints() {
  checkpoints.clear();
  resumed = newest = nullptr;
  checkpointBytes = 0;
}

const Checkpoint *
Sandbox::findCheckpoint(const Layout &layout,
                        const std::vector<FieldValue> &values) const {
  // Each of these may have to do with what comes before.
  if (&layout != layoutOfCheckpoints || traps.actWithinCall() || keepsOutput ||
      heap.failingAllocation != 0 || heap.watch.block != 0 ||
      forbidden.size() > 0)
    return nullptr;
  const auto found = checkpoints.find(commandLineOf(layout, values));
  return found == checkpoints.end() ? nullptr : found->second.get();
}

void Sandbox::runFrom(const Checkpoint &checkpoint, const Layout &layout,
                      const std::vector<FieldValue> &values) {
  if (!checkpoint.apply())
    execution.ending = Ending::Abandoned;
  else if (setArguments(layout, values))
    checkpoint.resume();
}

} // namespace invivo::sandbox
