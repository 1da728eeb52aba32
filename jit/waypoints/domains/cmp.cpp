// The most bits in common at each comparison.
#include "jit/waypoints/domains/built_in.h"

namespace invivo::waypoints {
namespace {

struct Cmp final : Domain {
  Traits traits() const override {
    return {.unit = "bits in common", .measure = Measure::Rise};
  }

  void onComparison(Comparison &comparison) const override {
    // Mutation finds the value of a single byte unaided.
    if (comparison.bits() == 0 || comparison.bits() > 8)
      comparison.maximize(comparison.key(), comparison.commonBits());
  }
} constexpr domain;

} // namespace

const Domain &cmp() { return domain; }

} // namespace invivo::waypoints
