# Every option of every command, declared once in options.def.
invivo_folder(USES typesys/support HEADERS typesys/constraints)
