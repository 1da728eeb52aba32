/* For the library itself, though it is exported. */
#pragma once

__attribute__((visibility("default"))) int partLevel(const char *digits);
