// One snapshot, taken out of its image.
#include "capture/image/image_writer.h"
#include "tools/libinvivo/export/parts.h"

namespace invivo::exporting {

std::string excerptOf(const Image &image, std::size_t index,
                      const std::vector<AddressRange> &blanked) {
  Snapshot snapshot = image.snapshots.at(index);
  // The captured command may be another, with arguments that this one never
  // saw.
  ImageWriter writer(
      {image.info.toolVersion, snapshot.process.command, image.info.cpu});
  for (Mapping &mapping : snapshot.mappings)
    for (SavedPage &saved : mapping.pages) {
      std::string page(image.page(saved.content));
      for (const AddressRange range : blanked)
        for (Address at = std::max(range.begin, saved.address);
             at < std::min(range.end, saved.address + pageSize); ++at)
          page[at - saved.address] = '\0';
      saved.content = writer.addPage(page);
    }
  for (LoadedFile &file : snapshot.files) {
    const SourceFile &source = image.sourceFiles[file.source];
    file.source = writer.addSourceFile({source.path, source.functions});
  }
  for (LoadedModule &module : snapshot.modules)
    module.symbols = writer.addSymbolTable(image.symbolTables[module.symbols]);
  Surroundings surroundings = image.surroundingsOf(image.snapshots[index]);
  std::uint32_t contents = 0;
  for (SavedNode &node : surroundings.nodes)
    if (node.content != noIndex) {
      writer.addFileContent(image.contentOf(node));
      node.content = contents++;
      node.skipped = 0;
    }
  const std::size_t number =
      writer.addSnapshot(snapshot, image.sightings[index]);
  writer.setSurroundings(number, std::move(surroundings));
  return std::move(writer).assembleOne(number);
}

} // namespace invivo::exporting
