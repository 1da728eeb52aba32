/* Preloaded, it makes Clang seem to be of version 17. */
// NOLINTNEXTLINE(readability-identifier-naming)
void LLVMGetVersion(unsigned *major) { *major = 17; }
