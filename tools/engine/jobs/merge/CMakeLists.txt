# Joins output folders into one.
invivo_folder(USES tools/engine/jobs/campaign)
