invivo_folder(COMMAND invivo-capture USES tools/commands/console)
add_dependencies(${target} invivo-engine)
