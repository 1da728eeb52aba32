/* The caller promises room for the input, so a longer one would be its fault.
 */
#include <stddef.h>
#include <stdlib.h>

void parse(char *output, const char *input, size_t length) {
  for (size_t i = 0; i < length; ++i)
    output[i] = (char)(input[i] ^ 1);
}

int main(void) {
  char *output = malloc(5);
  parse(output, "hello", 5);
  free(output);
  return 0;
}
