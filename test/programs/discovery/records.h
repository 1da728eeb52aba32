#pragma once

#include <stddef.h>

int recordsLoad(const char *path);
int recordsSetName(const char *name);
/* Needs at least 4 bytes. */
int recordsParseHeader(const unsigned char *bytes, size_t size);
