# Switches between our code and the guest's.
invivo_folder(RESTRICTED HEADERS capture/runtime jit/code)
