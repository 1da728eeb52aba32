# Which functions a program has bitcode for, and which of them are the
# library's.
invivo_folder(USES capture/objects)
