# The passes that add checks and coverage to a file's bitcode.
invivo_folder(HOT USES jit/code capture/objects capture/collector/code)
