#include <stdlib.h>

struct Value *parseValue(const char *data, size_t size);
int lastItem(const struct Value *value);

int main(void) {
  struct Value *value = parseValue("hello", 5);
  const int item = lastItem(value);
  free(value);
  return item;
}
