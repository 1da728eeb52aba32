#include "records.h"

int main(int count, char **arguments) {
  if (count > 1)
    recordsLoad(arguments[1]);
  return recordsSetName("the first line");
}
