# The virtual system's sockets, and the peers at their other ends.
invivo_folder(RESTRICTED USES sandbox/kernel/files)
