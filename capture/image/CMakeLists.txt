# The image: its records, and reading and writing its file.
invivo_folder(HOT USES typesys/inference)
