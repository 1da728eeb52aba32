#include "tools/libinvivo/inspect.h"

#include "capture/image/snapshot_call.h"
#include "tools/libinvivo/targets.h"
#include "typesys/support/text.h"

namespace invivo {
namespace {

ArgumentDescription describeArgument(const Target &target,
                                     const Parameter &parameter,
                                     const CapturedCall &call) {
  ArgumentDescription argument{parameter.name, parameter.typeName,
                               "(not modelled)"};
  if (parameter.kind == ParameterKind::NotModelled)
    return argument;
  const std::uint64_t value = call.valueOf(parameter);
  argument.value = parameter.isPointer() ? fmt::format("{:#x}", value)
                   : parameter.isSigned
                       ? std::to_string(static_cast<std::int64_t>(value))
                       : std::to_string(value);
  for (std::size_t i = 0; i < target.plan.layout.size(); ++i) {
    const Field &field = target.plan.layout[i];
    constexpr std::size_t shownBytes = 40;
    if (field.pointer == parameter.location && field.isInMemory())
      argument.value = invivo::quoted(target.captured[i], shownBytes);
    argument.isFuzzed |= field.pointer == parameter.location ||
                         field.length == parameter.location;
  }
  return argument;
}

SnapshotDescription describeSnapshot(const Image &image, const Target &target) {
  const Snapshot &snapshot = image.snapshots[target.plan.snapshot];
  SnapshotDescription description{
      .function = target.plan.function,
      .file = image.pointOf(snapshot).file,
      .line = image.pointOf(snapshot).line,
      .constraints = describeConstraints(target.plan.layout),
      .obstacle = target.obstacle,
      .callers = snapshot.callers,
      .workingFolder = snapshot.process.workingFolder,
      .descriptors = snapshot.process.descriptors};
  const SnapshotCall call(image, snapshot);
  for (const Parameter &parameter : target.signature.parameters)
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

Result<ImageDescription> inspect(const Path &path) {
  const Image image = INVIVO_TRY(Image::open(path));
  ImageDescription description{image.id, image.fileSize, image.info};
  description.snapshots.resize(image.snapshots.size());
  for (const PointTargets &targets : INVIVO_TRY(findTargets(image, {}, {})))
    for (const Target &target : targets)
      description.snapshots[target.plan.snapshot] =
          describeSnapshot(image, target);

  std::set<std::string> sources;
  for (const SourceFile &source : image.sourceFiles)
    sources.insert(source.path);
  description.sourceFiles.assign(sources.begin(), sources.end());
  std::set<std::string> native;
  for (const Snapshot &snapshot : image.snapshots)
    for (std::uint32_t i = 0; i < snapshot.modules.size(); ++i)
      if (snapshot.modules[i].role == LoadedModule::Role::Ordinary &&
          std::ranges::count(snapshot.files, i, &LoadedFile::module) == 0)
        native.insert(snapshot.modules[i].path);
  description.withoutBitcode.assign(native.begin(), native.end());
  return description;
}

} // namespace invivo
