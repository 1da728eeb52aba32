#include "program.h"

#include <wchar.h>

int parse(const wchar_t *text) {
  return text[0] == L'!' ? text[wcslen(text) + PLANTED] : 0;
}

int main(void) { return parse(L"hello"); }
