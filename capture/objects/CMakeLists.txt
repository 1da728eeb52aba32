# What invivo-cc adds to an object file, for those who write it and those who
# read it.
invivo_folder(HOT USES capture/image)
