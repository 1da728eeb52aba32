# Links compiled objects to a snapshot, and finds the source lines of their
# addresses.
invivo_folder(USES jit/code capture/image/queries)
