/* Calls each point of many_points.c once. */
#include <stddef.h>

typedef int Point(const char *data, size_t size);
Point check0, check1, check2, check3, check4, check5, check6, check7, check8,
    check9, parseDeep, parseSlowly;

int main(void) {
  Point *const points[] = {check0, check1, check2,    check3,
                           check4, check5, check6,    check7,
                           check8, check9, parseDeep, parseSlowly};
  for (size_t i = 0; i < sizeof points / sizeof *points; ++i)
    points[i]("hello", 5);
  return 0;
}
