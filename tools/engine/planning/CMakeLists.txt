# Decides what to fuzz, with which arguments, and when. Nothing here runs code.
invivo_folder(USES tools/engine/store jit/waypoints/domains
  capture/collector/code capture/image/queries HEADERS jit/waypoints)
