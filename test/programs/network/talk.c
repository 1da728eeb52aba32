/* talk PLACE MESSAGE...: a client that waits for the reply to each message. */
#include "places.h"

int main(int count, char **arguments) {
  const int own = connectTo(arguments[1]);
  char reply[256];
  for (int i = 2; i < count; ++i)
    if (send(own, arguments[i], strlen(arguments[i]), 0) < 0 ||
        recv(own, reply, sizeof reply, 0) <= 0)
      return 5;
  return 0;
}
