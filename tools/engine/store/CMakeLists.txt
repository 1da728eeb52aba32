# The output folder, its corpora, and the exchange between shards.
invivo_folder(USES tools/model/formats tools/protocol)
