// Variables keep their values though their linkage names change, and two new
// ones get their initialisers.
#include "program.h"

#include <string>

#ifdef EDITED
using Count = unsigned;
namespace {
std::string name = "nobody";
} // namespace
#else
using Count = int;
static std::string name = "nobody";
#endif

static int add(Count amount) {
  static int total = static_cast<int>(name.size());
  return total += static_cast<int>(amount);
}

#ifdef EDITED
int limit = std::stoi("40");
static int bonus;
static void fill() { bonus = 500; }
[[gnu::constructor]] static void onLoad() { fill(); }
#else
int limit = 4;
static const int bonus = 0;
#endif

void setUp() {
  name = "somebody";
  add(10);
}

int target(const char *data, size_t size) {
  return add(1) + name[size] + data[0] + limit + bonus;
}
