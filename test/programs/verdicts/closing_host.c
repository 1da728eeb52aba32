#include <stdlib.h>

struct Connection;
int feed(struct Connection *connection, const char *data, size_t size);
void closeStream(struct Connection *connection);
void freeConnection(struct Connection *connection);

int main(void) {
  struct Connection *connection = calloc(1, sizeof(int));
  feed(connection, "hello", 5);
  closeStream(connection);
  freeConnection(connection);
  return 0;
}
