# Starts worker processes, and puts questions to them.
invivo_folder(USES tools/engine/planning)
