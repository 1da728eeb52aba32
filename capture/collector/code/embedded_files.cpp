#include "capture/collector/code/embedded_files.h"

#include "typesys/support/compression.h"

#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/Module.h>
#include <llvm/Object/Archive.h>

namespace invivo {
namespace {

using namespace llvm;

/// Each file leaves a manifest and its bitcode, as zstd frames. Finding those
/// needs no symbols or relocations, so stripped programs work too.
void addFromFrames(std::string_view bytes, std::vector<EmbeddedFile> &files) {
  std::vector<Manifest> manifests;
  std::vector<std::string_view> bitcode;
  for (const std::string_view frame : findCompressedParts(bytes)) {
    const std::string content = decompress(frame).value_or("");
    if (content.starts_with("BC\xc0\xde"))
      bitcode.push_back(frame);
    // A record starts with a small count.
    else if (content.find(std::string(6, '\0')) <= 2)
      if (auto manifest = fromBytes<Manifest>(content))
        manifests.push_back(std::move(*manifest));
  }
  for (std::size_t i = 0; i < std::min(manifests.size(), bitcode.size()); ++i)
    files.push_back({std::move(manifests[i]), std::string(bitcode[i])});
}

/// An object for link-time optimisation is bitcode, whose bytes are packed.
std::string constantsOf(MemoryBufferRef object) {
  LLVMContext context;
  std::string bytes;
  if (const auto module =
          expectedToOptional(getLazyBitcodeModule(object, context, true)))
    for (const GlobalVariable &variable : (*module)->globals())
      if (variable.getName().starts_with("__invivo_") &&
          variable.hasInitializer())
        if (const auto *data =
                dyn_cast<ConstantDataArray>(variable.getInitializer()))
          bytes += data->getRawDataValues();
  return bytes;
}

void addFromObject(MemoryBufferRef object, std::vector<EmbeddedFile> &files) {
  if (identify_magic(object.getBuffer()) == file_magic::bitcode)
    addFromFrames(constantsOf(object), files);
  else
    addFromFrames(object.getBuffer(), files);
}

} // namespace

std::vector<EmbeddedFile> findEmbeddedFiles(std::string_view bytes) {
  const MemoryBufferRef whole(bytes, "");
  std::vector<EmbeddedFile> files;
  const auto archive = expectedToOptional(object::Archive::create(whole));
  if (!archive) {
    addFromObject(whole, files);
    return files;
  }
  llvm::Error damage = llvm::Error::success();
  for (const object::Archive::Child &member : (*archive)->children(damage))
    if (const auto object = expectedToOptional(member.getMemoryBufferRef()))
      addFromObject(*object, files);
  consumeError(std::move(damage));
  return files;
}

} // namespace invivo
