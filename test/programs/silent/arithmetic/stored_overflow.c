/* The result goes through memory to another function. */
#include "program.h"

#include <string.h>

struct Image {
  int area;
} image;
char pixels[64];

static void measure(int side) {
  image.area = side * side; /* signed-integer-overflow */
}

int target(const char *data, size_t size) {
  const int isLarge = PLANTED && isTriggered(data, size);
  measure(isLarge ? 65536 : 4);
  memset(pixels, 1, image.area & 63);
  return 0;
}
