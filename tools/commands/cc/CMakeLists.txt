invivo_folder(COMMAND invivo-cc USES tools/commands/wrapper)
