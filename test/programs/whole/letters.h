/* A library that no argument's type gives away. */
#pragma once

void takeLetter(void *state, int letter);
void widen(int letter);
