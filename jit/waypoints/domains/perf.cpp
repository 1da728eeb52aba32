// The highest count of each block.
#include "jit/waypoints/domains/built_in.h"

namespace invivo::waypoints {
namespace {

struct Perf final : Domain {
  Traits traits() const override { return {.unit = "runs of one block"}; }

  void onBlock(Block &block) const override { block.add(block.key(), 1); }
} constexpr domain;

} // namespace

const Domain &perf() { return domain; }

} // namespace invivo::waypoints
