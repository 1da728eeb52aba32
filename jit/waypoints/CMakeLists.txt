# The pass that adds a domain's hooks to the code.
invivo_folder(USES jit/passes)
