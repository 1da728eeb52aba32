#include "unset.h"

char setting[] = "plain mode";

int main(void) {
  /* As an earlier call may have left them on the stack. */
  struct Decoder decoder = {0, setting, 0};
  return decoderOpen(&decoder) || decoderFeed(&decoder, "some text");
}
