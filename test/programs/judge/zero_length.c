/* A length of 0 stands for a string. With PLANTED it does not, and the first
   byte is read all the same. */
#include "program.h"

int count(const unsigned char *text, size_t length, int isTerminated) {
  int letters = PLANTED && *(const volatile unsigned char *)text == '#';
  for (size_t i = 0; isTerminated && !PLANTED ? text[i] != 0 : i < length;
       ++i) {
    if (text[i] > 0x7f)
      return -1;
    ++letters;
  }
  return letters;
}
