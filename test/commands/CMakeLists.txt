# The tests that run the real commands.
invivo_folder(PROGRAM invivo-tests TEST USES test/commands/building
  test/commands/capturing test/commands/inputs test/commands/findings
  test/commands/campaigns)
add_dependencies(${target} invivo-cc invivo-c++ invivo-capture invivo-jit-fuzz invivo
                 invivo_tools_libinvivo)
catch_discover_tests(${target} PROPERTIES LABELS commands)
