# Where reports are drawn: each file renders the model's values in one format. A
# finding's own report.txt is in tools/model/formats, as exported targets print
# it too.
invivo_folder(USES tools/engine/store)
