#include "typesys/synthesis/program_helpers.h"

#include "typesys/support/text.h"

#include <climits>

namespace invivo::synthesis {
namespace {

constexpr const char *fileWriter =
    R"(static void write_file(const char *path, const char *bytes, size_t size) {
  FILE *file = fopen(path, "w");
  fwrite(bytes, 1, size, file);
  fclose(file);
}

)";

/// AddressSanitizer's own functions are weak, and have second names.
constexpr const char *failingAllocator =
    R"(#define UNCHECKED __attribute__((no_sanitize("address")))
static int allocations_left;
static void fail_allocation(int nth) { allocations_left = nth; }
UNCHECKED static int fails(void) {
  return allocations_left > 0 && --allocations_left == 0;
}
void *real_malloc(size_t) __asm__("__interceptor_malloc");
void *real_calloc(size_t, size_t) __asm__("__interceptor_calloc");
void *real_realloc(void *, size_t) __asm__("__interceptor_realloc");
UNCHECKED void *malloc(size_t size) { return fails() ? NULL : real_malloc(size); }
UNCHECKED void *calloc(size_t count, size_t size) {
  return fails() ? NULL : real_calloc(count, size);
}
UNCHECKED void *realloc(void *block, size_t size) {
  return fails() ? NULL : real_realloc(block, size);
}
char *strndup(const char *text, size_t most) {
  size_t size = strnlen(text, most);
  char *copy = (char *)calloc(1, size + 1);
  return copy ? (char *)memcpy(copy, text, size) : NULL;
}
char *strdup(const char *text) { return strndup(text, strlen(text)); }
#ifdef __cplusplus
#include <new>
void *operator new(size_t size) {
  if (void *block = malloc(size))
    return block;
  throw std::bad_alloc();
}
void *operator new[](size_t size) { return operator new(size); }
void operator delete(void *block) noexcept { free(block); }
void operator delete[](void *block) noexcept { free(block); }
void operator delete(void *block, size_t) noexcept { free(block); }
void operator delete[](void *block, size_t) noexcept { free(block); }
#endif

)";

const char *spellAnswer(int answer) {
  return answer == 0 ? "zero" : answer == 1 ? "one" : "minus_one";
}

std::string defineCallback(const Answers &answers) {
  const std::string head =
      fmt::format("static long {}(void)", nameOfCallback(answers));
  return answers.count == 0
             ? fmt::format("{} {{ return {}; }}\n\n", head, answers.later)
             : fmt::format("{} {{\n  static int calls;\n  return calls++ < {} "
                           "? {} : {};\n}}\n\n",
                           head, answers.count, answers.first, answers.later);
}

} // namespace

std::string nameOfCallback(const Answers &answers) {
  return answers.count == 0
             ? fmt::format("return_{}", spellAnswer(answers.later))
             : fmt::format("return_{}_{}_times_then_{}",
                           spellAnswer(answers.first), answers.count,
                           spellAnswer(answers.later));
}

std::string programHelpers(const std::vector<std::string> &statements) {
  const std::string all = joined(statements);
  const auto has = [&](const std::string &name) {
    return all.find(name) != std::string::npos;
  };
  std::string text;
  for (const int later : {0, 1, -1}) {
    if (has(nameOfCallback({.later = later})))
      text += defineCallback({.later = later});
    for (const int first : {0, 1, -1})
      for (unsigned count = 1; count <= UCHAR_MAX; ++count)
        if (has(nameOfCallback({first, count, later})))
          text += defineCallback({first, count, later});
  }
  if (has("write_file("))
    text += fileWriter;
  if (has(failingFunction))
    text += failingAllocator;
  return text;
}

} // namespace invivo::synthesis
