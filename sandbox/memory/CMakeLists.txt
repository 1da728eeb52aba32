# The guest's heap, its shadow memory, and undoing its writes.
invivo_folder(RESTRICTED USES sandbox/guest)
