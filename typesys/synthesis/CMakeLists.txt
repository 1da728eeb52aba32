# Drivers for functions that the host did not call, and sequences of their
# calls.
invivo_folder(HOT USES typesys/inference)
