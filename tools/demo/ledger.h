/* A small stateful library: accounts, and text commands that act on them. */
#pragma once

#include <stddef.h>

struct Ledger;

struct Ledger *ledgerCreate(void);
void ledgerDestroy(struct Ledger *ledger);

/* Returns the new account's number, or -1. */
int ledgerOpen(struct Ledger *ledger, long balance);

/* Sends a copy of every payment's amount to `account`'s history. */
void ledgerAudit(struct Ledger *ledger, int account);

/* Runs commands, each ended by ';':
 *   pay FROM TO AMOUNT
 *   close ACCOUNT
 * Returns how many succeeded before the first that did not. */
int ledgerRun(struct Ledger *ledger, const char *script, size_t length);

long ledgerBalance(const struct Ledger *ledger, int account);
