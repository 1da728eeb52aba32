# What invivo-cc adds to an object file, for those who write it and those who
# read it.
invivo_folder(USES capture/image)
