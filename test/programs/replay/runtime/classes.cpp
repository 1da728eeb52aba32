#include "show.h"

#include <iostream>
#include <map>
#include <memory>
#include <mutex>
#include <new>
#include <thread>
#include <typeinfo>

namespace {

struct Shape {
  virtual ~Shape() = default;
  virtual int sides() const = 0;
};
struct Named {
  virtual ~Named() { std::cout << "destroyed\n"; }
};
struct Square : Named, virtual Shape {
  int sides() const override { return 4; }
};
struct alignas(256) Wide {
  char byte = 1;
};

std::unique_ptr<Shape> old;
Wide *oldWide;
std::string *oldStrings;

template <class T> int countCalls() {
  static std::map<T, int> calls;
  return ++calls[T()];
}

} // namespace

void setUp() {
  old = std::make_unique<Square>();
  oldWide = new Wide;
  oldStrings = new std::string[3];
  countCalls<int>();
}

TARGET {
  std::cout << old->sides() << (dynamic_cast<Named *>(old.get()) != nullptr)
            << typeid(Square).name() << countCalls<int>() << countCalls<char>()
            << '\n';
  delete oldWide;
  delete[] oldStrings;
  delete static_cast<Wide *>(opaque(new Wide));
  delete[] static_cast<Wide *>(opaque(new (std::nothrow) Wide[2]));
  delete static_cast<int *>(opaque(new (std::nothrow) int));
  delete[] static_cast<char *>(opaque(new char[0]));
  static std::once_flag once;
  std::thread([] {
    std::call_once(once, [] { std::cout << "once\n"; });
  }).join();
  return 0;
}
