// The transitions between blocks once changed code has run.
#include "jit/waypoints/domains/built_in.h"

namespace invivo::waypoints {
namespace {

struct Diff final : Domain {
  Traits traits() const override {
    return {.unit = "transitions",
            .measure = Measure::Keys,
            .reduction = Reduction::Magnitudes};
  }

  void onBlock(Block &block) const override {
    const Key hasPassedChange = block.variable(0);
    if (block.isChanged())
      block.set(hasPassedChange, 1);
    block.add(block.transition(), block.get(hasPassedChange));
  }
} constexpr domain;

} // namespace

const Domain &diff() { return domain; }

} // namespace invivo::waypoints
