#include <stddef.h>

int parse(char *text, size_t length, size_t capacity) {
  if (length > 0 && length < capacity && text[0] == '!')
    text[length] = '!';
  return 0;
}

int main(void) {
  char text[64] = "hello";
  return parse(text, 5, sizeof text);
}
