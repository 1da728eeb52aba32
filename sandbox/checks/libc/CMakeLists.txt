# Checks the memory that the C library's functions are asked to use.
invivo_folder(RESTRICTED USES sandbox/checks)
