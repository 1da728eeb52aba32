#include <stddef.h>

int countWords(const char *buffer, size_t offset, size_t length);

int main(void) { return countWords("head hello there tail", 5, 11) - 1; }
