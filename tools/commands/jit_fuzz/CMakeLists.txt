invivo_folder(COMMAND invivo-jit-fuzz USES tools/commands/console)
add_dependencies(${target} invivo-engine)
