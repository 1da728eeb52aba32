// Coverage among the valid inputs.
#include "jit/waypoints/domains/built_in.h"

namespace invivo::waypoints {
namespace {

struct Valid final : Domain {
  Traits traits() const override {
    return {.unit = "blocks",
            .measure = Measure::Keys,
            .reduction = Reduction::Magnitudes,
            .onlyValidInputs = true};
  }

  void onBlock(Block &block) const override { block.add(block.key(), 1); }
} constexpr domain;

} // namespace

const Domain &valid() { return domain; }

} // namespace invivo::waypoints
