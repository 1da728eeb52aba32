# Tries which of the candidates for fields the code really depends on.
invivo_folder(USES tools/triage)
