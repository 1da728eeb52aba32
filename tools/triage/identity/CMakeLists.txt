# Where a fault is, and the ID under which it is found again.
invivo_folder(HOT SEPARATE USES tools/session)
