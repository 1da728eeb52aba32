# Reads a running process from outside.
invivo_folder(USES capture/image/queries capture/objects HEADERS
  capture/runtime)
