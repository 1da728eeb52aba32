# The virtual system's threads, signals and clock.
invivo_folder(RESTRICTED USES sandbox/memory)
