/* Users include this alone. */
#pragma once

#include "umbrella_part.h"

int lineCheck(const char *data, size_t size);
