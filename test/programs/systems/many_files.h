#pragma once

#include "program.h"

extern int (*lookers[8192])(const char *data, size_t size, unsigned isOn);
extern unsigned joinCount;
