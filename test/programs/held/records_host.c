#include <stddef.h>

struct Record {
  int kind;
  int value;
};
int sumRecords(const struct Record *records, size_t count);

int main(void) {
  return sumRecords((const struct Record[]){{1, 5}, {2, 6}, {3, 7}}, 3);
}
