#pragma once

#include <stddef.h>

struct Note;
struct Note *noteNew(void);
void noteSet(struct Note *note, const char *text);
void noteFree(struct Note *note);
