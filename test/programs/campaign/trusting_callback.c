/* A test's callback counts on the name that its own input has. With PLANTED,
 * the library itself follows the null pointer. Built once with LIBRARY and once
 * without. */
#include "program.h"

typedef int Visitor(const char *name);
int parse(const char *data, size_t size, Visitor *visit);

#ifdef LIBRARY
int parse(const char *data, size_t size, Visitor *visit) {
  const char *name = opaque(isTriggered(data, size) ? NULL : "name");
  return PLANTED ? *name : visit(name);
}
#else
static int initialOf(const char *name) { return *name; }

int main(void) { return parse("hello", 5, initialOf) != 'n'; }
#endif
