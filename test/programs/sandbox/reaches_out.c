#include "program.h"

#include <arpa/inet.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <unistd.h>

/* Tries the test's own server, which has the port in PORT. */
static int connectToServer(void) {
  const struct sockaddr_in server = {
      .sin_family = AF_INET,
      .sin_port = htons(strtol(getenv("PORT"), NULL, 10)),
      .sin_addr = {htonl(INADDR_LOOPBACK)}};
  const int endpoint = socket(AF_INET, SOCK_STREAM, 0);
  const int result =
      connect(endpoint, (const struct sockaddr *)&server, sizeof server);
  return result == 0 ? endpoint : -1;
}

static int early;

void setUp(void) { early = connectToServer(); }

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  kill(getppid(), 0);
  const int result = (int)write(early, "sent", 4) + connectToServer();
  execl("/bin/sh", "sh", "-c", "touch executed", NULL);
  return result;
}
