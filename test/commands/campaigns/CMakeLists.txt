# Tests of campaigns, and the commands and interfaces that work on their
# folders.
invivo_folder(OBJECT TEST USES test/support)
