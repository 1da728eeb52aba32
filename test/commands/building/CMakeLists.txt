# Tests of building and installing invivo and hosts, and what earlier releases
# stored.
invivo_folder(OBJECT TEST USES test/support)
