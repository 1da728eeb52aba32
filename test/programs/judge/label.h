#pragma once

#include <stddef.h>

struct Label;
struct Label *labelNew(size_t room);
int labelSet(struct Label *label, const char *data, size_t size);
int labelAppend(struct Label *label, const char *data, size_t size);
void labelFree(struct Label *label);
