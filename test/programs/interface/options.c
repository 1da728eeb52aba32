/* The bug needs other values for two keys. Other types for any key, or another
   end of a list, would crash the correct twin. */
#include "options.h"

#include <stdarg.h>
#include <stdlib.h>

struct Box {
  int flags;
  double scale;
  size_t sum;
};

Box *boxNew(void) { return calloc(1, sizeof(Box)); }
void boxFree(Box *box) { free(box); }

static void setOne(Box *box, int key, va_list *values) {
  if (key == BoxFlags) {
    box->flags = va_arg(*values, int);
  } else if (key == BoxScale) {
    box->scale = va_arg(*values, double);
  } else if (key == BoxTable) {
    const int count = va_arg(*values, int);
    const int *table = va_arg(*values, const int *);
    for (int i = 0; i < count; ++i)
      box->sum += table[i];
  } else {
    box->sum += *va_arg(*values, const char *);
  }
}

int boxSet(Box *box, int key, ...) {
  va_list values;
  va_start(values, key);
  setOne(box, key, &values);
  va_end(values);
  return 0;
}

int boxSetAll(Box *box, int key, ...) {
  va_list values;
  va_start(values, key);
  for (; key != BoxEnd; key = va_arg(values, int))
    setOne(box, key, &values);
  va_end(values);
  return 0;
}

/* With flags, there is a second result. */
int boxGet(const Box *box, int key, ...) {
  va_list slots;
  va_start(slots, key);
  *va_arg(slots, int *) = box->flags;
  if (box->flags != 0)
    *va_arg(slots, size_t *) = box->sum;
  va_end(slots);
  return 0;
}

int boxParse(Box *box, const char *data, size_t size) {
  const int escapes = (box->flags & 0x40) != 0 && box->scale < 0;
  int sum = 0;
  for (size_t i = 0; i < size; ++i) {
    if (escapes && data[i] == '%')
      ++i;
    if (i == size && !PLANTED)
      return -1;
    sum ^= data[i] & 0x7f; /* heap-buffer-overflow */
  }
  return sum;
}
