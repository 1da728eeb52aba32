// Lets runs of a program skip all that comes before its input. They give the
// same as runs from main, less the coverage of that part.
#include "sandbox/guest/variations.h"
#include "sandbox/kernel/files/places.h"
#include "sandbox/kernel/network/peers.h"
#include "sandbox/memory/fake_stack.h"
#include "sandbox/sandbox.h"
#include "typesys/inputs/dialogue.h"

namespace invivo::sandbox {
namespace {

constexpr std::uint64_t mostCheckpointBytes = 256 * megabyte;

/// An empty one if the layout has no such field.
FieldValue valueOf(Field::Kind kind, const Layout &layout,
                   const std::vector<FieldValue> &values) {
  const auto field = std::ranges::find(layout, kind, &Field::kind);
  return field == layout.end() ? FieldValue() : values[field - layout.begin()];
}

std::string_view commandLineOf(const Layout &layout,
                               const std::vector<FieldValue> &values) {
  return valueOf(Field::Kind::CommandLine, layout, values).bytes;
}

bool startsWithSteps(std::string_view dialogue, std::string_view steps) {
  return steps.empty() || (dialogue.starts_with(steps) &&
                           (dialogue.size() == steps.size() ||
                            startsWithMark(dialogue.substr(steps.size()))));
}

} // namespace

bool Sandbox::runToInput(const Layout &layout,
                         const std::vector<FieldValue> &values,
                         std::size_t offset) {
  restore();
  if (!setArguments(layout, values))
    return false;
  std::vector<Node *> files;
  for (const Field &field : layout)
    if (field.kind == Field::Kind::HostFile)
      files.emplace_back(findNode(field.path))->isAwaited = true;
  if (std::ranges::count(layout, Field::Kind::Dialogue, &Field::kind) > 0)
    peers->awaitedOffset = offset;
  const int usedFakeStack = std::exchange(usesFakeStack, 0);
  traps = {.trapsAllCalls = true};
  runGuest(registers, code.entry);
  traps = {};
  usesFakeStack = usedFakeStack;
  for (Node *file : files)
    file->isAwaited = false;
  peers->awaitedOffset = SIZE_MAX;
  return execution.ending == Ending::AtInput;
}

std::unique_ptr<Checkpoint>
Sandbox::takeCheckpoint(const Layout &layout,
                        const std::vector<FieldValue> &values,
                        std::size_t offset) {
  if (!runToInput(layout, values, offset) || continuation.hasLeftCall)
    return nullptr;
  auto checkpoint = Checkpoint::take(code, newest);
  if (!checkpoint || (checkpoint->needsUsualOrder && threads->schedule != 0))
    return nullptr;
  checkpoint->played = valueOf(Field::Kind::Dialogue, layout, values)
                           .bytes.substr(0, peers->offset());
  return checkpoint;
}

std::optional<std::uint64_t>
Sandbox::addCheckpoint(const Layout &layout,
                       const std::vector<FieldValue> &values) {
  if (checkpointBytes > mostCheckpointBytes)
    return std::nullopt;
  layoutOfCheckpoints = &layout;
  const auto [entry, isNew] =
      checkpoints.try_emplace(std::string(commandLineOf(layout, values)));
  auto &own = entry->second;
  if (auto checkpoint = isNew ? takeCheckpoint(layout, values, 0) : nullptr) {
    checkpointBytes += checkpoint->size;
    newest = own.emplace_back(std::move(checkpoint)).get();
  }
  return own.empty() ? std::nullopt : std::optional(own.front()->steps());
}

void Sandbox::addDeepCheckpoints(const Layout &layout,
                                 const std::vector<FieldValue> &values) {
  constexpr std::size_t mostDepths = 8;
  /// To put a page back takes about as long as this many steps.
  constexpr std::uint64_t stepsOfPage = 20;
  auto &own = checkpoints[std::string(commandLineOf(layout, values))];
  const std::string_view dialogue =
      valueOf(Field::Kind::Dialogue, layout, values).bytes;
  const Dialogue steps = decodeDialogue(dialogue);
  const std::size_t stride = 1 + steps.size() / mostDepths;
  for (std::size_t i = stride; i < steps.size() && !own.empty() &&
                               checkpointBytes <= mostCheckpointBytes;
       i += stride) {
    auto deeper = takeCheckpoint(
        layout, values, steps[i].bytes.data() - markSize - dialogue.data());
    const Checkpoint &last = *own.back();
    if (!deeper || deeper->played.size() <= last.played.size())
      return;
    if (deeper->steps() + last.size / pageSize * stepsOfPage >
        last.steps() + deeper->size / pageSize * stepsOfPage) {
      checkpointBytes += deeper->size;
      newest = own.emplace_back(std::move(deeper)).get();
    }
  }
}

void Sandbox::dropCheckpoints() {
  checkpoints.clear();
  resumed = newest = nullptr;
  checkpointBytes = 0;
}

const Checkpoint *
Sandbox::findCheckpoint(const Layout &layout,
                        const std::vector<FieldValue> &values) const {
  Traps before = traps;
  if (variations.startsAtInput)
    before.variation = {};
  // Each of these may have to do with what comes before.
  if (&layout != layoutOfCheckpoints || before.actWithinCall() || keepsOutput ||
      heap.failingAllocation != 0 || heap.watch.block != 0 ||
      forbidden.size() > 0)
    return nullptr;
  const auto found = checkpoints.find(commandLineOf(layout, values));
  if (found == checkpoints.end())
    return nullptr;
  const std::string_view dialogue =
      valueOf(Field::Kind::Dialogue, layout, values).bytes;
  const bool isUsual = valueOf(Field::Kind::Schedule, layout, values).raw == 0;
  for (std::size_t i = found->second.size(); i-- > 0;)
    if (const Checkpoint &one = *found->second[i];
        (isUsual || !one.needsUsualOrder) &&
        startsWithSteps(dialogue, one.played))
      return &one;
  return nullptr;
}

void Sandbox::runFrom(const Checkpoint &checkpoint, const Layout &layout,
                      const std::vector<FieldValue> &values) {
  if (!checkpoint.apply())
    execution.ending = Ending::Abandoned;
  else if (setArguments(layout, values))
    checkpoint.resume();
}

} // namespace invivo::sandbox
