/* A library whose point only stores its buffer, and says if it starts with '!'.
 */
#pragma once

#include "program.h"

/* With PLANTED, over-reads the buffer if it starts with '!'. */
int decode(void);
/* Null if the buffer is empty. */
const char *firstByte(void);
int isLetter(const char *byte);
/* With PLANTED, follows a null pointer of its own if the buffer starts so. */
int lookUp(const char *optionalHint);
size_t storedSize(void);
/* Copies as many bytes as it is told. */
void copyOut(char *to, const char *from, size_t size);
