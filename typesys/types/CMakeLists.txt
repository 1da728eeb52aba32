# A function's parameters: their types, and where a call passes them.
invivo_folder(USES typesys/support)
