/* Reads standard input only when it is asked to. */
#include <stdio.h>

int startUp(int isInteractive) { return isInteractive ? getchar() : 0; }

int parseName(const char *name) { return *name == 'x' ? name[1] : 0; }
