#include <setjmp.h>

void leave(jmp_buf to) { longjmp(to, 1); }
