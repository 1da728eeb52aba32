# The virtual system's files, descriptors, notifiers and mappings.
invivo_folder(RESTRICTED USES sandbox/kernel/process)
