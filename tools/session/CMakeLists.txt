# One loaded snapshot: runs an input, and gives its ending, stack and coverage.
invivo_folder(HOT USES tools/protocol jit/linker jit/waypoints
  sandbox/synthesis)
