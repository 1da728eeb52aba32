#include "program.h"

#include <exception>

int main() {
  try {
    return target("hello", 5);
  } catch (const std::exception &) {
    return 9;
  }
}
