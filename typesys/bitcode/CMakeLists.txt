# Reads types, and how parameters are used, from a library's bitcode.
invivo_folder(HOT USES typesys/types)
