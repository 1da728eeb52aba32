# Saves the host's other threads, its sockets and what goes through them.
invivo_folder(USES capture/collector/process)
