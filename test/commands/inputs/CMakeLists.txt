# Tests of what is fuzzed, and how the search is steered.
invivo_folder(OBJECT TEST USES test/support)
