/* A real library that lives in a system header. */
#define STB_DS_IMPLEMENTATION
#include <stb/stb_ds.h>

int main(void) {
  char text[] = "some bytes to hash";
  return stbds_hash_string(text, 1) == 0;
}
