/* A corpus of planted bugs. Each is a function, with its kind in a comment on
 * the line of its finding. The first byte of an input chooses one, and a '!'
 * after it sets it off. */
#pragma once

#include "program.h"

/* `size` is at least 1. `amount` is 0 in the correct twin. */
typedef int Bug(const char *data, size_t size, int amount);

/* Each ends with a null. */
extern Bug *const memoryBugs[];
extern Bug *const controlBugs[];
extern Bug *const leakBugs[];

/* Three points, through which all of them are reached. */
int parseBuffer(const char *data, size_t size);
int parseString(const char *text);
int parseFile(const char *path);
