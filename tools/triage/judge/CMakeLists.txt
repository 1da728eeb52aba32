# Where a crash becomes a finding, or doubtful. verdict.cpp goes through the rules
# of tools/model/rules.def, and the other files hold their experiments.
invivo_folder(HOT USES tools/triage/identity)
