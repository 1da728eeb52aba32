# Puts a snapshot's memory, files and arguments in place.
invivo_folder(HOT USES sandbox/checks/libc capture/image/queries LINKS
  ${SECCOMP_LIBRARY})
