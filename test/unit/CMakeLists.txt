# The tests that need no process.
invivo_folder(PROGRAM invivo-unit-tests TEST USES test/support sandbox/coverage
  tools/engine/jobs/merge tools/triage/identity tools/libinvivo/include/invivo)
catch_discover_tests(${target} PROPERTIES LABELS unit)
