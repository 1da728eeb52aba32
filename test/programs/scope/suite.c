#include <stddef.h>

void prepare(int count);
int parseWords(const char *data, size_t size);
int checkThat(const char *file, int line, const char *label, int holds);

#ifdef UNPLACED
#define CHECK(label, holds) checkThat("", 0, label, holds)
#else
#define CHECK(label, holds) checkThat(__FILE__, __LINE__, label, holds)
#endif

int main(void) {
  prepare(3);
  return CHECK("two words", parseWords("two words", 9) == 1);
}
