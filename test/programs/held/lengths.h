#pragma once

#include "program.h"

struct Command {
  int state;
  const char *word;
};

int tileWrite(const unsigned char *data, size_t size);
int commandNext(struct Command *command);
