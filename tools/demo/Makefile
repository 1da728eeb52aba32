# make check CC=invivo-cc runs the example as a project's test suite would.
CFLAGS = -O2 -g

bank: bank.c ledger.c ledger.h
	$(CC) $(CPPFLAGS) $(CFLAGS) ledger.c bank.c -o $@

check: bank
	./bank

.PHONY: check
