#include "handle.h"

int main(void) { return (int)handleSize(handleOpen("open sesame")); }
