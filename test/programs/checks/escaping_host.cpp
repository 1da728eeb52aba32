#include <csetjmp>
#include <cstddef>

std::jmp_buf onError;
int parse(const char *data, std::size_t size);

int main() { return setjmp(onError) == 0 ? parse("hello", 5) : 1; }
