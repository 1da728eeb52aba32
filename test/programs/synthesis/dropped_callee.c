#include "program.h"

int droppedIndex(const char *name) { return name[0] == '$' ? 15 + PLANTED : 0; }
