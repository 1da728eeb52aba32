#include "tools/engine/planning/describe.h"

#include "capture/collector/code/function_names.h"
#include "capture/image/queries/snapshot_call.h"
#include "tools/engine/planning/targets.h"
#include "typesys/support/text.h"
#include "typesys/types/operand.h"

namespace invivo {
namespace {

std::string describeUnmodelled(const Operand &operand) {
  const bool isPointer = operand.type->isPointer();
  const Operand inner = isPointer ? targetOf(operand) : operand;
  if (operand.place.root.kind == Location::Kind::Unknown)
    return "the way in which it is passed";
  if (operand.type->isStream())
    return "";
  if (inner.type->kind == Type::Kind::Opaque)
    return (isPointer ? "a pointer to " : "") + inner.type->limitation;
  std::vector<std::string> parts;
  if (!isPointer && inner.type->kind == Type::Kind::Struct)
    for (const MemberOperand &member : membersOf(inner))
      if (member.type->kind == Type::Kind::Opaque)
        parts.push_back(member.name + ", " + member.type->limitation);
  return joined(parts, "; ");
}

ArgumentDescription describeArgument(const Target &target,
                                     const Parameter &parameter,
                                     const CapturedCall &call) {
  const Operand operand = operandOf(parameter);
  const Type &type = *operand.type;
  ArgumentDescription argument{
      .name = parameter.name,
      .type = parameter.type->name,
      .value = type.kind == Type::Kind::Opaque ? "(not modelled)" : "{...}",
      .notModelled = describeUnmodelled(operand)};
  if (type.isPointer() || type.isNumber()) {
    const auto value = call.valueAt(operand.place);
    argument.value = !value ? "(not modelled)"
                     : type.isPointer()
                         ? fmt::format("{:#x}", *value)
                         : formatNumber(operand.place.format, *value);
  }
  const auto isPartOfIt = [&](const std::string &name) {
    const auto parsed = parseArgumentName(name);
    return parsed && parsed->left.reference.root == parameter.name;
  };
  for (std::size_t i = 0; i < target.plan.layout.size(); ++i) {
    const Field &field = target.plan.layout[i];
    constexpr std::size_t shownBytes = 40;
    if (field.name == parameter.name && field.isInMemory())
      argument.value = invivo::quoted(target.captured[i], shownBytes);
    if (field.name == parameter.name && field.isExternal())
      argument.content = invivo::quoted(target.captured[i], shownBytes);
    argument.isFuzzed |=
        isPartOfIt(field.name) ||
        std::ranges::any_of(field.ties, isPartOfIt, &Tie::name);
  }
  // A campaign has the last word on these.
  for (const Field &field : target.candidates.layout)
    argument.isFuzzed |=
        field.isInMemory() && field.place.root == parameter.location;
  return argument;
}

SnapshotDescription describeSnapshot(const Image &image, const Point &point,
                                     const Target &target) {
  const Snapshot &snapshot = image.snapshots[target.plan.snapshot];
  SnapshotDescription description{
      .function = target.plan.function,
      .linkageName = target.plan.point.linkageName,
      .file = image.pointOf(snapshot).file,
      .line = image.pointOf(snapshot).line,
      .constraints = describeConstraints(target.plan.layout),
      .obstacle = target.obstacle,
      .callers = snapshot.callers,
      .workingFolder = snapshot.process.workingFolder,
      .descriptors = snapshot.process.descriptors};
  for (StackFrame &frame : description.callers)
    frame.function = demangled(frame.function);
  const SnapshotCall call(image, snapshot);
  for (const Parameter &parameter : point.signature.parameters)
    description.arguments.push_back(describeArgument(target, parameter, call));
  for (const SavedNode &node : image.surroundingsOf(snapshot).nodes)
    description.savedFiles += node.content != noIndex ? 1 : 0;
  for (const Mapping &mapping : snapshot.mappings)
    description.memoryBytes += mapping.pages.size() * pageSize;
  for (const HeapBlock &block : snapshot.heapBlocks)
    if (block.state == HeapBlock::State::Live) {
      description.heapBytes += block.size;
      ++description.heapBlocks;
    }
  return description;
}

} // namespace

Result<ImageDescription> inspect(const Image &image) {
  ImageDescription description{image.id, image.fileSize, image.info};
  std::map<std::size_t, SnapshotDescription> inOrder;
  for (const Point &point : INVIVO_TRY(findPoints({&image, 1}, {})))
    for (const Target &target : point.targets)
      if (!image.isStart(target.snapshot()) || !target.isVoid)
        inOrder[target.plan.snapshot] = describeSnapshot(image, point, target);
  for (auto &[index, snapshot] : inOrder)
    description.snapshots.push_back(std::move(snapshot));

  std::set<std::string> sources;
  for (const SourceFile &source : image.sourceFiles)
    sources.insert(source.path);
  description.sourceFiles.assign(sources.begin(), sources.end());
  std::set<std::string> native;
  std::set<std::string> binaries;
  for (const Snapshot &snapshot : image.snapshots)
    for (std::uint32_t i = 0; i < snapshot.modules.size(); ++i)
      if (snapshot.modules[i].role == LoadedModule::Role::Ordinary)
        (std::ranges::count(snapshot.files, i, &LoadedFile::module) == 0
             ? native
             : binaries)
            .insert(snapshot.modules[i].path);
  description.binaries.assign(binaries.begin(), binaries.end());
  description.withoutBitcode.assign(native.begin(), native.end());
  return description;
}

} // namespace invivo
