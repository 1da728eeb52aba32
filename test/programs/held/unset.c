/* It sets up a struct that may hold anything, and trusts the host's setting. */
#include "unset.h"

#include <stdio.h>
#include <stdlib.h>

int decoderOpen(struct Decoder *decoder) {
  *decoder = (struct Decoder){0};
  if (setting[0] == 'p' && setting[1] != 'l')
    abort();
  if (setting[0] != 'p')
    return puts("another mode");
  return 0;
}

int decoderFeed(struct Decoder *decoder, const char *text) {
  decoder->scale = *text == 'x' ? 1 : 0;
  return 0;
}
