#include <stddef.h>

int parseFirst(const char *data, size_t size);
int parseSecond(const char *data, size_t size);

int main(void) { return parseFirst("hello", 5) + parseSecond("there", 5); }
