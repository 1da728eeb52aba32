/* Closing a stream must leave the connection to its owner. */
#include "program.h"

#include <stdlib.h>

struct Connection {
  int isBroken;
};

int feed(struct Connection *connection, const char *data, size_t size) {
  return connection->isBroken = isTriggered(data, size);
}

void closeStream(struct Connection *connection) {
  if (PLANTED && connection->isBroken)
    free(connection);
}

void freeConnection(struct Connection *connection) { free(connection); }
