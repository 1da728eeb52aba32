/* Most drivers declare the few functions that they call, so that they can be
 * checked without the libraries' sources. */
#pragma once

#include "../../jit/waypoints/include/invivo/waypoints.h"

#include <stddef.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
