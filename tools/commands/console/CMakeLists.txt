# What the commands share: parsing, following a job, and showing what it says.
invivo_folder(USES tools/protocol LINKS CLI11::CLI11)
