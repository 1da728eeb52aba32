# Tests of capturing a host, and running it again in the sandbox.
invivo_folder(OBJECT TEST USES test/support)
