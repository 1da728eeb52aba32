#include <stddef.h>

struct record {
  int kind;
  int value;
};
int sumRecords(const struct record *records, size_t count);

int main(void) {
  return sumRecords((const struct record[]){{1, 5}, {2, 6}, {3, 7}}, 3);
}
