# invivo-worker, which the engine starts for each task. A task is one file.
invivo_folder(HELPER invivo-worker HOT USES tools/triage tools/worker/fuzzing
  tools/worker/observing tools/worker/inspection
  jit/compiler jit/waypoints/domains sandbox/fuzzer)
target_link_options(${target} PRIVATE -no-pie ${INVIVO_GUEST_FRIENDLY_LAYOUT})
