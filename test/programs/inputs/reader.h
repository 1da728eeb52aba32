#pragma once

#include "program.h"

#include <stdio.h>

int readPath(const char *path, const char *mode);
int readStream(FILE *stream);
int readDescriptor(int fd);
/* Reads standard input. */
int prompt(const char *greeting);
