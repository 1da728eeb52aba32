# Infers constraints, and ranks functions as points.
invivo_folder(USES typesys/bitcode typesys/constraints)
