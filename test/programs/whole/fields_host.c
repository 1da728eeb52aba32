#include "fields.h"

#include <stdio.h>

int main(int count, char **arguments) {
  char data[64];
  FILE *file = count == 2 ? fopen(arguments[1], "r") : NULL;
  return file ? parseFields(data, fread(data, 1, sizeof data, file)) : 2;
}
