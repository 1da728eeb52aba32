#pragma once

#ifdef __cplusplus
extern "C"
#endif
    /* Aborts unless one kind of state is as setUp left it; then changes it. */
    void
    checkAndChange(void);
