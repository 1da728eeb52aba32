# The constraints that users write, and the layouts that they lead to.
invivo_folder(USES typesys/inputs)
