/* Prints whether the C library may use what only newer processors have. */
#include "program.h"

#include <stdio.h>
#include <sys/platform/x86.h>

int target(const char *data, size_t size) {
  printf("%d ", CPU_FEATURE_ACTIVE(SSSE3) + CPU_FEATURE_ACTIVE(SSE4_2) +
                    CPU_FEATURE_ACTIVE(AVX2) + CPU_FEATURE_ACTIVE(BMI2));
  return isTriggered(data, size);
}
