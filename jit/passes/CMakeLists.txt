# The passes that add checks and coverage to a file's bitcode.
invivo_folder(USES jit/code capture/objects capture/collector/code)
