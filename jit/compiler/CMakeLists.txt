# Compiles bitcode to objects, and keeps those in the cache.
invivo_folder(HOT USES jit/waypoints)
