# From an input's bytes to arguments and back, with mutating and minimising.
invivo_folder(HOT USES typesys/types)
