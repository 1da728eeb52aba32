#pragma once

#include <stddef.h>

int recordsLoad(const char *path);
int recordsSetName(const char *name);
#ifdef OFFERS_HEADER
int recordsParseHeader(const unsigned char *bytes, size_t size);
#endif
