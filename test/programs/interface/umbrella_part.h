#pragma once

#include "program.h"

int wordCheck(const char *data, size_t size);
