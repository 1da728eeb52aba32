/* The second function trusts what the first has checked. */
#include "checked.h"
#include "program.h"

int digitsLoad(struct Digits *digits, const char *text, size_t count) {
  for (size_t i = 0; i < count; ++i)
    if (text[i] < '0' || text[i] > '9')
      return -1;
  *digits = (struct Digits){.text = text, .count = count};
  return 0;
}

int digitsWeigh(struct Digits *digits) {
  static int weights[10];
  int sum = 0;
  for (size_t i = 0; i < digits->count; ++i)
    if (digits->text[i] == '!')
      sum += ((int *)opaque(weights))[digits->text[i] - '0' + 25];
    else if (digits->text[i] == '5')
      ++sum;
  return sum;
}
