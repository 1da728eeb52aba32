#include "records.h"

#include <stdio.h>

int main(int count, char **arguments) {
  recordsSetName("reader");
  if (count > 1)
    printf("%d lines\n", recordsLoad(arguments[1]));
  return 0;
}
