# The files in which the model's values are stored, report.txt among them, and
# those that users write. A format that was released stays readable.
invivo_folder(USES tools/model capture/collector/code LINKS
  tomlplusplus::tomlplusplus)
