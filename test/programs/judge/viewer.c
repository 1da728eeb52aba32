/* Other people's code, which the host calls with the library's result. */
#include "program.h"

static volatile char shades[2];

int shadeOf(int level) { return shades[level]; }
