invivo_folder(COMMAND invivo USES tools/commands/lsp)
add_dependencies(${target} invivo-engine invivo-target)
