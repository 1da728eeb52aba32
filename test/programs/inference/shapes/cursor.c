/* The second pointer is into the first one's buffer, which cannot move alone.
 */
#include <stddef.h>

int parse(const char *data, size_t size, const char *mark) {
  return data[size - 1 - (mark - data)] == 0;
}

int main(void) {
  const char *text = "hello";
  return parse(text, 5, text + 2);
}
