#include "show.h"

#include <stdexcept>

namespace {
thread_local int calls = 40;
} // namespace

extern "C" int answer() {
  try {
    throw std::runtime_error("caught in the plugin");
  } catch (const std::exception &problem) {
    puts(problem.what());
  }
  return calls += 2;
}
