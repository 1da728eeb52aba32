# A campaign: prepares the points, fuzzes them in time slices, and confirms what
# is found.
invivo_folder(USES tools/engine/workers tools/engine/new_code
  tools/engine/reports
  tools/engine/reproducers)
