// The most bytes allocated at each call.
#include "jit/waypoints/domains/built_in.h"

namespace invivo::waypoints {
namespace {

struct Mem final : Domain {
  Traits traits() const override { return {.unit = "bytes"}; }

  void onCall(Call &call) const override {
    if (call.mayAllocate())
      call.add(call.key(), call.allocatedBytes());
  }
} constexpr domain;

} // namespace

const Domain &mem() { return domain; }

} // namespace invivo::waypoints
