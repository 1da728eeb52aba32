// As features.c, for what C++ adds.
#include "program.h"

#include <cassert>
#include <functional>
#include <map>
#include <memory>
#include <sstream>
#include <stdexcept>

struct Named {
  virtual ~Named() = default;
  virtual std::string name() const = 0;
};

struct Sized {
  virtual ~Sized() = default;
  virtual int size() const = 0;
};

struct Box : Named, Sized {
  std::string name() const override { return "box"; }
  int size() const override { return 3; }
  static inline int made = 0;
};

template <class T> T &shared() {
  static T value{};
  return value;
}

namespace {

std::unique_ptr<Named> named;
std::function<int(int)> addOne;
thread_local std::string perThread = "fresh";
std::unique_ptr<std::array<char, 4>> block;

int parse(const std::string &text) {
  try {
    return std::stoi(text);
  } catch (const std::invalid_argument &) {
    return -1;
  }
}

} // namespace

void setUp() {
  named = std::make_unique<Box>();
  addOne = [step = 1](int value) { return value + step; };
  shared<std::map<int, int>>()[1] = ++Box::made;
  perThread = "used";
  block = std::make_unique<std::array<char, 4>>();
}

int target(const char *data, size_t size) {
  const auto *sized = dynamic_cast<const Sized *>(named.get());
  std::ostringstream text;
  text << named->name() << sized->size() << addOne(Box::made) << perThread
       << shared<std::map<int, int>>().at(1) << parse("x");
  assert(text.str() == "box32used1-1");
  if (isTriggered(data, size))
    *(block->data() + (data[0] - '!' + 3 + PLANTED)) = 1;
  return static_cast<int>(text.str().size());
}
