#include "typesys/support/text_file.h"

#include <llvm/ADT/ArrayRef.h>
#include <llvm/Support/ConvertUTF.h>

namespace invivo {

Result<std::string> readText(const Path &path, std::uint64_t limit) {
  std::string text = INVIVO_TRY(readFile(path, limit));
  if (const llvm::ArrayRef<char> bytes(text.data(), text.size());
      llvm::hasUTF16ByteOrderMark(bytes)) {
    std::string converted;
    if (text.size() % 2 != 0 ||
        !llvm::convertUTF16ToUTF8String(bytes, converted))
      return fail("{}:1: malformed UTF-16; save the file as UTF-8",
                  path.string());
    text = std::move(converted);
  }
  if (constexpr std::string_view mark = "\xef\xbb\xbf"; text.starts_with(mark))
    text.erase(0, mark.size());
  return text;
}

} // namespace invivo
