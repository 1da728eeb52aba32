#include "reader.h"

int main() {
  text::Reader reader(6);
  return reader.feed("hello") - 1;
}
