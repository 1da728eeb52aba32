# The coverage counters, and whether an execution has added to them.
invivo_folder(HOT USES jit/code)
