# Where a crash becomes a finding, or doubtful: verdict.cpp decides, from the
# doubts that the other files raise.
invivo_folder(HOT USES tools/triage/identity)
