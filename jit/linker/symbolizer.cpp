#include "jit/linker/symbolizer.h"

#include <llvm/DebugInfo/DWARF/DWARFContext.h>
#include <llvm/Object/ObjectFile.h>

#include <filesystem>

namespace invivo {

using namespace llvm;

struct Symbolizer::DebugInfo {
  explicit DebugInfo(StringRef bytes)
      : object(cantFail(
            object::ObjectFile::createObjectFile(MemoryBufferRef(bytes, "")))),
        dwarf(DWARFContext::create(*object)) {
    for (const object::SectionRef &section : object->sections())
      if (section.isText() && section.getSize() > 0)
        textSection = section.getIndex();
  }

  std::unique_ptr<object::ObjectFile> object;
  std::unique_ptr<DWARFContext> dwarf;
  std::uint64_t textSection = 0;
};

Symbolizer::Symbolizer(const std::vector<CompiledFile> &files,
                       const std::vector<AddressRange> &text)
    : files(files), text(text) {}

Symbolizer::~Symbolizer() = default;

const std::vector<SourceFrame> &Symbolizer::symbolize(Address address) {
  const auto [entry, isNew] = known.try_emplace(address);
  std::vector<SourceFrame> &frames = entry->second;
  if (!isNew)
    return frames;
  const auto range = std::ranges::find_if(
      text, [&](AddressRange code) { return code.contains(address); });
  if (range == text.end())
    return frames;
  const std::size_t file = range - text.begin();
  std::unique_ptr<DebugInfo> &info = opened[file];
  if (!info)
    info = std::make_unique<DebugInfo>(files[file].object);

  const DIInliningInfo inlined = info->dwarf->getInliningInfoForAddress(
      {address - range->begin, info->textSection},
      {DILineInfoSpecifier::FileLineInfoKind::AbsoluteFilePath,
       DINameKind::LinkageName});
  frames.resize(std::max(inlined.getNumberOfFrames(), 1U),
                {{.address = address}});
  for (unsigned i = 0; i < inlined.getNumberOfFrames(); ++i) {
    const DILineInfo &line = inlined.getFrame(i);
    SourceFrame &frame = frames[i];
    if (line.FunctionName != DILineInfo::BadString)
      frame.function = line.FunctionName;
    const std::string &path =
        line.Line != 0 ? line.FileName : line.StartFileName;
    if (path != DILineInfo::BadString)
      frame.file = std::filesystem::path(path).lexically_normal();
    // Code that the optimiser shared between lines has none.
    frame.line = line.Line != 0 ? line.Line : line.StartLine;
    frame.column = line.Column;
    frame.functionLine = line.StartLine;
    std::string sameFile = frame.file;
    moveLine(files[file].moves, sameFile, frame.functionLine);
    moveLine(files[file].moves, frame.file, frame.line);
  }
  return frames;
}

} // namespace invivo
