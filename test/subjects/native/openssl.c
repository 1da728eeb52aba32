/* openssl FILE CAPACITY: decodes a finding's saved argument. */
#include "saved.h"

int ossl_punycode_decode(const char *, size_t, unsigned *, unsigned *);

int main(int argc, char **argv) {
  size_t size = 0;
  const char *encoded = readSaved(argv[1], &size);
  unsigned room = strtoul(argv[argc - 1], NULL, 10);
  /* At the end of a larger block, as the sanitizer gives an empty one a byte.
   */
  unsigned *block = calloc(2 + room, sizeof *block);
  const int isValid = ossl_punycode_decode(encoded, size, block + 2, &room);
  free(block);
  return !isValid;
}
