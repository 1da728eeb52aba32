# Compiled and linked code as plain values, which is all that the sandbox knows
# of the JIT.
invivo_folder(USES capture/image typesys/synthesis jit/waypoints/include/invivo)
