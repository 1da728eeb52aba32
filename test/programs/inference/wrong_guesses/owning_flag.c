/* The bool says that the function may free the data, which is not so here. */
#include <stdbool.h>
#include <stdlib.h>

int parse(char *data, size_t size, bool takesOwnership) {
  const int first = size > 0 && data[0] == 0;
  if (takesOwnership)
    free(data);
  return first;
}

int main(void) {
  char text[] = "hello";
  return parse(text, 5, false);
}
