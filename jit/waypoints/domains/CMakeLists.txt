# The built-in domains, written as a user would write one.
invivo_folder(SEPARATE USES jit/waypoints/include/invivo)
