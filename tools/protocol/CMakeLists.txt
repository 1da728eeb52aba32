# The messages between a client and its engine, and between the engine and its
# workers. Its files are compiled apart, as a client needs only a few.
invivo_folder(SEPARATE USES tools/model capture/image typesys/synthesis)
