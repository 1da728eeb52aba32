# invivo lsp, the language server.
invivo_folder(USES tools/commands/console)
