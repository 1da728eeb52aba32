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
  strcpy(own->name, over ? "01234567" : "0123456"); /* intra-object-overflow */
  return own->isAdmin;
}
