# Runs a host under the runtime, and writes its image.
invivo_folder(USES capture/collector/calls)
