# All that differs between the supported versions of LLVM. Other code uses what
# they have in common.
invivo_folder(LINKS LLVM)
