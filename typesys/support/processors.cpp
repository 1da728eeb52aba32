#include "typesys/support/processors.h"

#include <array>
#include <sched.h>

namespace invivo {

unsigned countProcessors(int processId) {
  std::array<cpu_set_t, mostProcessors / CPU_SETSIZE> sets{};
  return sched_getaffinity(processId, sizeof sets, sets.data()) == 0
             ? CPU_COUNT_S(sizeof sets, sets.data())
             : 1;
}

} // namespace invivo
