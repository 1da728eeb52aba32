#include "program.h"

int shadeOf(int level);

int main(void) { return shadeOf(target("hello", 5)); }
