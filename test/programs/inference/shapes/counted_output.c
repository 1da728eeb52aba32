/* The capacity of an array of code points goes in by pointer, and their count
 * comes back there. The array is in a frame that is live at the capture. */
#include "program.h"

#include <string.h>

int parse(const char *text, size_t size, unsigned *points,
          unsigned *outLength) {
  const unsigned room = *outLength;
  unsigned plain = 0;
  while (plain < size && text[plain] != '-')
    ++plain;
  if (plain > room)
    return 0;
  for (unsigned i = 0; i < plain; ++i)
    points[i] = (unsigned char)text[i];
  unsigned written = plain;
  for (size_t at = plain + 1; at < size; ++at) {
    if (written >= room + PLANTED)
      return 0;
    memset(points + written, 0, sizeof *points);
    points[0] += (unsigned char)text[at];
    ++written;
  }
  *outLength = written;
  return 1;
}

int main(void) {
  unsigned points[50];
  unsigned count = 50;
  return !parse("plain-xyz", 9, points, &count);
}
