# Reads the memory that an execution has left, to name its fault and find its
# leaks.
invivo_folder(HOT USES sandbox/kernel jit/code)
