# Completes a finding: gathers the values of its crash, and minimises its input.
invivo_folder(USES tools/triage/judge)
