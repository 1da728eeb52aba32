#include "box.h"

int main(int count, char **arguments) {
  return count != 2 || boxLoad(arguments[1]) != 0;
}
