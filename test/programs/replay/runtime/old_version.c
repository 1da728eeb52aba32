#include "show.h"

/* That version takes no null pointer. */
__asm__(".symver realpath,realpath@GLIBC_2.2.5");

TARGET { return (int)SHOW(realpath("/", NULL) ? 0 : -1); }
