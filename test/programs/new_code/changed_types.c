/* A type of the state changes, in the way that a macro chooses. */
#include "program.h"

#include <stdlib.h>

#ifndef EDITED
#undef GROWN
#undef SWAPPED
#undef RENUMBERED
#undef WIDENED
#endif

enum Colour {
#ifdef RENUMBERED
  Clear,
#endif
  Red,
  Green
};

typedef struct {
#ifdef SWAPPED
  int height, width;
#else
  int width, height;
#endif
  enum Colour colour;
#ifdef WIDENED
  long *points;
#else
  short *points;
#endif
#ifdef GROWN
  long depth;
#endif
} Shape;

struct Scene {
#ifdef UNTYPED
  void *shape;
#else
  Shape *shape;
#endif
} scene;

void setUp(void) { scene.shape = calloc(1, sizeof(Shape)); }

int target(const char *data, size_t size) {
  const Shape *shape = scene.shape;
  return shape->width + isTriggered(data, size);
}
