#include "typesys/bitcode/producer.h"

#include "typesys/support/compression.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/Config/llvm-config.h>

namespace invivo {

Result<> checkProducer(std::string_view compressedBitcode) {
  const std::string start = decompressStart(compressedBitcode, 256);
  const std::string producer =
      llvm::expectedToOptional(llvm::getBitcodeProducerString({start, ""}))
          .value_or("");
  llvm::StringRef rest = producer;
  if (unsigned major = 0; rest.consume_front("LLVM") &&
                          !rest.consumeInteger(10, major) &&
                          major > LLVM_VERSION_MAJOR)
    return fail(
        "the library was built with Clang {0}, whose bitcode this invivo, with "
        "LLVM {1}, cannot read; use an invivo with LLVM {0} or later, or build "
        "the library again with this one's invivo-cc",
        major, LLVM_VERSION_MAJOR);
  return {};
}

} // namespace invivo
