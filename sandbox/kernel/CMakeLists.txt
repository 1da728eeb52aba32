# Takes the guest's system calls and faults, and hands them to the virtual
# system.
invivo_folder(RESTRICTED USES sandbox/kernel/network)
