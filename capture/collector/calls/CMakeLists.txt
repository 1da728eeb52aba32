# Chooses the calls that become snapshots or seeds.
invivo_folder(USES capture/collector/code capture/collector/files)
