# The checks that cost too much for every execution.
invivo_folder(HOT USES tools/worker/fuzzing jit/compiler)
