#include "program.h"

int parse(const int *values, int n) {
  int found = 0;
  for (int i = 0; i < n; ++i)
    if (values[i] == '!')
      found = values[n - 1 + PLANTED];
  return found;
}

int main(void) {
  static const int values[] = {1, 2, 3, 4};
  return parse(values, 4);
}
