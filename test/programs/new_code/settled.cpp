// What has gone into the state changes, as a macro chooses.
#include "program.h"

#include <functional>
#include <memory>
#include <vector>

#ifndef EDITED
#undef LAMBDA
#undef DERIVED
#undef LAZY
#undef CONSTRUCTOR
#endif

struct Base {
  virtual ~Base() = default;
  virtual int get() const = 0;
};

struct Derived : Base {
#ifdef DERIVED
  int second = 2, first = 1;
#else
  int first = 1, second = 2;
#endif
  int get() const override { return first; }
};

struct Settings {
#ifdef CONSTRUCTOR
  std::vector<int> sizes = {9};
#else
  std::vector<int> sizes = {3};
#endif
} settings;

std::shared_ptr<Base> object;
std::vector<std::function<int(int)>> steps;

static int *table() {
#ifdef LAZY
  static int *const numbers = new int[64]();
#else
  static int *const numbers = new int[8]();
#endif
  return numbers;
}

void setUp() {
  object = std::make_shared<Derived>();
#ifdef LAMBDA
  steps.emplace_back([](int number) { return number - 1; });
#endif
  steps.emplace_back([](int number) { return number * 2; });
  table();
}

int target(const char *data, size_t size) {
  return steps.back()(object->get()) + table()[size % 8] + data[0] +
         settings.sizes[0];
}
