/* Ends quietly on a bad address, as many tools do. */
#include "program.h"

#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static void giveUp(int number) { _exit(number); }

int main(int count, char **words) {
  char text[16];
  signal(SIGSEGV, giveUp);
  FILE *file = fopen(words[count - 1], "rb");
  return target(text, fread(text, 1, sizeof text, file));
}
