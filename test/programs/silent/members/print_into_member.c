#include "program.h"

#include <stdio.h>

struct User {
  char name[8];
  int isAdmin;
  char rest[32];
};

int target(const char *data, size_t size) {
  const int over = PLANTED && isTriggered(data, size);
  struct User user = {0};
  struct User *own = opaque(&user);
  sprintf(own->name, "%d", over ? 12345678 : 1); /* intra-object-overflow */
  return own->isAdmin;
}
