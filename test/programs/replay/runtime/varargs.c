#include "show.h"

#include <stdarg.h>

int answer(void);

static double sum(int count, ...) {
  va_list numbers;
  va_start(numbers, count);
  double total = 0;
  for (int i = 0; i < count; ++i)
    total += i % 2 ? va_arg(numbers, double) : va_arg(numbers, int);
  va_end(numbers);
  return total;
}

TARGET {
  double (*volatile indirect)(int, ...) = sum;
  printf("%2$Lg %1$g\n", indirect(4, 1, 2.5, 3, 4.5), 1.0L);
  int doubled = answer();
  __asm__("addl %0, %0" : "+r"(doubled));
  char text[20] = "a";
  sprintf(text + 1, "%s%d", "b", doubled);
  return puts(text) >= 0;
}
