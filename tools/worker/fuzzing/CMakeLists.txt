# What the fuzzing loop does beside running inputs: it filters crashes, keeps
# waypoints and asks for faster code.
invivo_folder(HOT USES tools/triage)
