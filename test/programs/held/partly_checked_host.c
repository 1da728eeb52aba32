#include <stddef.h>

int measure(const char *data, size_t size, int style);

int main(void) { return measure("hello", 5, 1); }
