#include "checked.h"

int main(void) {
  struct Digits digits;
  return digitsLoad(&digits, "31415926", 8) != 0 || digitsWeigh(&digits) != 1;
}
