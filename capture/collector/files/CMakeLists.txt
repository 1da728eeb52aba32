# Saves the files that the host uses.
invivo_folder(USES capture/collector/activity)
