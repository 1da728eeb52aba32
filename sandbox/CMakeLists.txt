# Runs one snapshot again and again in this process.
invivo_folder(HOT USES sandbox/loading sandbox/diagnosis sandbox/coverage
  sandbox/waypoints)
# Lazy binding would run the loader on the guest's thread pointer.
target_link_options(${target} INTERFACE LINKER:-z,now)
