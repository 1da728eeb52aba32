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
  char copy[16];
  memcpy(copy, own->name, 8 + over); /* intra-object-overflow */
  return copy[0];
}
