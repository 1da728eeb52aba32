# Compiles bitcode to objects, and keeps those in the cache.
invivo_folder(USES jit/waypoints)
