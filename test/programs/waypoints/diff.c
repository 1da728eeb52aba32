/* Inputs that miss the change cover all the code at once. The bug needs one
 * that has passed it to. */
#include "puzzle.h"

int target(const char *data, size_t size) {
  const struct Record record = recordOf(data, size);
  volatile unsigned waived = 1 + record.bytes[0] % 8;
  if (record.bytes[0] == 'h')
    waived = 0; /* changed */
  mark(8, passGates(&record, waived) >> waived);
  return 0;
}
