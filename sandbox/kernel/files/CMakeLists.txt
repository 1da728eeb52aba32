# The virtual system's files, descriptors and mappings.
invivo_folder(RESTRICTED USES sandbox/kernel/process)
