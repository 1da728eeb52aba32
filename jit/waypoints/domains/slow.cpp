// The longest path, in blocks.
#include "jit/waypoints/domains/built_in.h"

namespace invivo::waypoints {
namespace {

struct Slow final : Domain {
  Traits traits() const override {
    return {.unit = "blocks", .sumsKeys = true};
  }

  void onBlock(Block &block) const override { block.add(block.key(), 1); }
} constexpr domain;

} // namespace

const Domain &slow() { return domain; }

} // namespace invivo::waypoints
