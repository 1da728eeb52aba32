# Keeps the inputs that are best by some domain.
invivo_folder(HOT USES jit/code)
