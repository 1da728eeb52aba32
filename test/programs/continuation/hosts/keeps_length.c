#include "decoder.h"

/* Correct without PLANTED, as long as the buffer has the size that it passed.
 */
int main(void) {
  char copy[8];
  const int isLonger = target("hello", 5) && PLANTED;
  if (firstByte() && (isLonger || !PLANTED))
    copyOut(copy, firstByte(), 5 + isLonger);
  lookUp(NULL);
  return 0;
}
