#include <stddef.h>

int count(const unsigned char *text, size_t length, int isTerminated);

int main(void) { return count((const unsigned char *)"hello", 0, 1) < 0; }
