#include "program.h"
#include "state.h"

#include <assert.h>
#include <string>

void checkAndChange() {
  static std::string seen(40, 'x');
  assert(seen.size() == 40);
  seen += 'x';
}
