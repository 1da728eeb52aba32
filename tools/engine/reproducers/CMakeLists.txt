# Writes a finding's reproduce/ folder, which shows it with Clang's own sanitizers.
invivo_folder(USES tools/engine/planning)
