# Tests of what is found, how it is judged, and how it is reported.
invivo_folder(OBJECT TEST USES test/support)
