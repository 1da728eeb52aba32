#include "program.h"

namespace {
struct Reader {
  explicit Reader(bool forgets) {
    if (!forgets)
      isStrict = false;
  }
  bool isStrict;
};
} // namespace

int count;

int target(const char *data, size_t size) {
  const auto *reader = new Reader(PLANTED && isTriggered(data, size));
  if (reader->isStrict) /* use-of-uninitialized-value */
    ++count;
  delete reader;
  return 0;
}
