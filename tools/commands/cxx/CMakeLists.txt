invivo_folder(COMMAND invivo-c++ USES tools/commands/wrapper)
