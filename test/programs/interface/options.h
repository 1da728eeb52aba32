/* A setter and a getter whose arguments depend on a key. */
#pragma once

#include "box.h"

enum { BoxFlags = 700, BoxScale, BoxName, BoxTable, BoxEnd };

int boxSet(Box *box, int key, ...);
int boxGet(const Box *box, int key, ...);
/* Takes keys with their values, up to BoxEnd. */
int boxSetAll(Box *box, int key, ...);
