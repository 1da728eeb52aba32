# The files that hold those values, and the configuration. A format that was
# released stays readable.
invivo_folder(USES tools/model capture/collector/code LINKS
  tomlplusplus::tomlplusplus)
