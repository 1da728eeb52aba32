#pragma once

#include <stddef.h>

int parseFields(const char *data, size_t size);
