/* A test that makes mmap fail, through a library of its own. */
#include <stddef.h>
#include <sys/mman.h>

#ifdef MOCK
/* NOLINTNEXTLINE(readability-inconsistent-*) */
void *mmap(void *start, size_t size, int protection, int flags, int file,
           off_t offset) {
  (void)start, (void)size, (void)protection, (void)flags, (void)file,
      (void)offset;
  return MAP_FAILED;
}
#else
struct Document;
int parse(struct Document *document, const char *text);

int main(void) {
  parse(NULL, "hello");
  return mmap(NULL, 1, PROT_READ, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) !=
         MAP_FAILED;
}
#endif
