# Links compiled objects to a snapshot, and finds the source lines of their
# addresses.
invivo_folder(HOT USES jit/code capture/image/queries)
