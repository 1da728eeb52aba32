// One snapshot, taken out of its image.
#include "capture/image/image_writer.h"
#include "capture/image/queries/environment.h"
#include "tools/engine/jobs/jobs.h"

namespace invivo::exporting {

std::string excerptOf(const Image &image, std::size_t index,
                      const worker::ExportTask::Answer &secrets) {
  Snapshot snapshot = image.snapshots.at(index);
  const SecretFinder finder(image, image.snapshots[index]);
  for (std::string &word : snapshot.process.command)
    word = finder.redact(word);
  // A secret may still be in the vector registers, from a copy. Only the first
  // eight can hold arguments, so the rest are cleared.
  constexpr std::size_t firstVector = 160;
  constexpr std::size_t vectorSize = 16;
  char *vectors =
      reinterpret_cast<char *>(&snapshot.registers.floatingPoint) + firstVector;
  std::fill_n(vectors + 8 * vectorSize, 8 * vectorSize, 0);
  for (const SecretFinder::Copy &copy : finder.find({vectors, 8 * vectorSize}))
    std::fill_n(vectors + copy.start, copy.size, 0);
  // The target gets this process's command. The one that was captured, such as
  // make's, may have other secrets in it.
  ImageWriter writer(
      {image.info.toolVersion, snapshot.process.command, image.info.cpu});
  writer.project = image.project;
  writer.project.entrances.clear();
  writer.project.environment.clear();
  for (Mapping &mapping : snapshot.mappings)
    for (SavedPage &saved : mapping.pages) {
      std::string page(image.page(saved.content));
      for (const auto &[ranges, filler] :
           {std::pair{&secrets.overwritten, worker::ExportTask::filler},
            {&secrets.unreadValues, '\0'}})
        for (const AddressRange range : *ranges)
          for (Address at = std::max(range.begin, saved.address);
               at < std::min(range.end, saved.address + pageSize); ++at)
            page[at - saved.address] = filler;
      saved.content = writer.addPage(page);
    }
  for (LoadedFile &file : snapshot.files) {
    const SourceFile &source = image.sourceFiles[file.source];
    file.source = writer.addSourceFile({source.path, source.functions});
  }
  for (LoadedModule &module : snapshot.modules)
    module.symbols = writer.addSymbolTable(image.symbolTables[module.symbols]);
  Surroundings surroundings = image.surroundingsOf(image.snapshots[index]);
  const auto withoutSecrets = [&](std::string content) {
    for (const std::string &text : secrets.overwrittenTexts)
      for (std::size_t at = 0;
           (at = content.find(text, at)) != std::string::npos;
           at += text.size())
        content.replace(at, text.size(), text.size(),
                        worker::ExportTask::filler);
    return content;
  };
  for (SavedMessage &message : surroundings.activity.messages)
    message.bytes = withoutSecrets(message.bytes);
  for (SavedSocket &socket : surroundings.activity.sockets)
    socket.unread = withoutSecrets(socket.unread);
  for (SavedThread &thread : surroundings.activity.threads)
    if (thread.wasInCall)
      std::fill_n(&thread.floatingPoint[firstVector], 16 * vectorSize, 0);
  std::uint32_t contents = 0;
  for (SavedNode &node : surroundings.nodes)
    if (node.content != noIndex) {
      writer.addFileContent(withoutSecrets(image.contentOf(node)));
      node.content = contents++;
      node.skipped = 0;
    }
  const std::size_t number =
      writer.addSnapshot(snapshot, image.contexts[index]);
  writer.setSurroundings(number, std::move(surroundings));
  return std::move(writer).assembleOne(number);
}

} // namespace invivo::exporting
