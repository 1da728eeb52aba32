/* Invalid inputs cover all the code at once. The bug needs a valid one to. */
#include "puzzle.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  const unsigned waived = (record.bytes[0] ^ 'h') % 16;
  mark(8, passGates(&record, waived) >> waived);
  return -(int)waived;
}
