// stdio's unformatted input and output. The guest's kernel checks read and
// write.
#include "sandbox/checks/libc/checks.h"

namespace invivo::sandbox {
namespace {

template <Name Function>
size_t readItems(void *to, size_t size, size_t count, void *stream) {
  count = callGuest<Function, size_t>(to, size, count, stream);
  writes(to, size * count, "fread");
  return count;
}
template <Name Function>
size_t readItemsWithin(void *to, size_t bound, size_t size, size_t count,
                       void *stream) {
  const size_t read = readItems<Function>(to, size, count, stream);
  checkFortified(size * count, bound, "fread");
  return read;
}

template <Name Function>
size_t writeItems(void *from, size_t size, size_t count, void *stream) {
  looksAt(from, size * count, "fwrite", Use::Output);
  return callGuest<Function, size_t>(from, size, count, stream);
}

template <Name Function> int writeByte(int byte, void *stream) {
  if (variations.isTracing())
    variations.use(Use::Output, static_cast<std::uint8_t>(byte));
  return callGuest<Function, int>(byte, stream);
}

template <Name Function>
char *readLineWithin(char *to, size_t bound, int capacity, void *stream) {
  char *line = callGuest<Function, char *>(to, capacity, stream);
  if (line) {
    writes(line, std::strlen(line) + 1, "fgets");
    checkFortified(std::strlen(line) + 1, bound, "fgets");
  }
  return line;
}
template <Name Function> char *readLine(char *to, int capacity, void *stream) {
  return readLineWithin<Function>(to, SIZE_MAX, capacity, stream);
}

long hookGetdelim(char **line, size_t *capacity, int delimiter, void *stream) {
  const long size =
      callGuest<"getdelim", long>(line, capacity, delimiter, stream);
  if (size > 0)
    writes(*line, size + 1, "getdelim");
  return size;
}
long hookGetline(char **line, size_t *capacity, void *stream) {
  return hookGetdelim(line, capacity, '\n', stream);
}

const std::array hooks = {
    hook<"fread">(readItems<"fread">),
    hook<"__fread_chk">(readItemsWithin<"fread">),
    hook<"fread_unlocked">(readItems<"fread_unlocked">),
    hook<"__fread_unlocked_chk">(readItemsWithin<"fread_unlocked">),
    hook<"fwrite">(writeItems<"fwrite">),
    hook<"fwrite_unlocked">(writeItems<"fwrite_unlocked">),
    hook<"fputc">(writeByte<"fputc">),
    hook<"putc">(writeByte<"putc">),
    hook<"putchar">(writeByte<"putchar">),
    hook<"fgets">(readLine<"fgets">),
    hook<"__fgets_chk">(readLineWithin<"fgets">),
    hook<"fgets_unlocked">(readLine<"fgets_unlocked">),
    hook<"__fgets_unlocked_chk">(readLineWithin<"fgets_unlocked">),
    hook<"getdelim">(hookGetdelim),
    hook<"__getdelim">(hookGetdelim),
    hook<"getline">(hookGetline),
};

} // namespace

std::span<const Hook> streamHooks() { return hooks; }

} // namespace invivo::sandbox
