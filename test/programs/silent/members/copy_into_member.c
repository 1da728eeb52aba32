#include "program.h"

#include <string.h>

struct User {
  char name[8];
  int isAdmin;
  char rest[32];
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct User user = {0};
  struct User *own = opaque(&user);
  memcpy(own->name, "0123456789", 8 + over); /* intra-object-overflow */
  return own->isAdmin;
}
