/* A test program whose own check fails on other inputs than its own. */
#include <assert.h>
#include <stddef.h>

int split(const char *data, size_t size, void (*onByte)(char));

static void expectLetter(char byte) { assert(byte >= 'a'); }

int main(void) { return split("hello", 5, expectLetter); }
