// A user's domain, for invivo to load: the longest copy, plus 1000.
#include <invivo/domain.h>

#ifndef REDUCER
#define REDUCER nullptr
#endif

using namespace invivo::waypoints;

struct Copies : Domain {
  Traits traits() const override {
    return {.unit = "<bytes>", .reducer = REDUCER};
  }

  void onCall(Call &call) const override {
    if (call.callee() == "memcpy")
      call.maximize(call.numberedKey(call.line()),
                    call.apply(Operation::Add, call.argument(2), 1000));
  }
};

INVIVO_EXPORT_DOMAIN(Copies)
