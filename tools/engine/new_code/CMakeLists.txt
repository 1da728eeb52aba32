# Fits a newer build's code to a captured state, or says why it does not fit.
invivo_folder(USES tools/engine/planning )
