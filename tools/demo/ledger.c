#include "ledger.h"

#include <stdlib.h>
#include <string.h>

enum { MaxAccounts = 8, MaxNumber = 1000000 };

struct Account {
  long balance;
  long audited;
};

struct Ledger {
  struct Account *accounts[MaxAccounts];
  int opened;
  struct Account *auditor;
};

struct Cursor {
  const char *at;
  const char *end;
};

struct Ledger *ledgerCreate(void) { return calloc(1, sizeof(struct Ledger)); }

void ledgerDestroy(struct Ledger *ledger) {
  for (int i = 0; i < ledger->opened; ++i)
    free(ledger->accounts[i]);
  free(ledger);
}

int ledgerOpen(struct Ledger *ledger, long balance) {
  if (ledger->opened == MaxAccounts)
    return -1;
  struct Account *account = calloc(1, sizeof(struct Account));
  if (!account)
    return -1;
  account->balance = balance;
  ledger->accounts[ledger->opened] = account;
  return ledger->opened++;
}

static struct Account *find(const struct Ledger *ledger, long number) {
  return number >= 0 && number < ledger->opened ? ledger->accounts[number]
                                                : NULL;
}

void ledgerAudit(struct Ledger *ledger, int account) {
  ledger->auditor = find(ledger, account);
}

long ledgerBalance(const struct Ledger *ledger, int account) {
  const struct Account *found = find(ledger, account);
  return found ? found->balance : 0;
}

static int take(struct Cursor *cursor, const char *word) {
  const size_t length = strlen(word);
  if ((size_t)(cursor->end - cursor->at) < length ||
      memcmp(cursor->at, word, length) != 0)
    return 0;
  cursor->at += length;
  return 1;
}

static long takeNumber(struct Cursor *cursor) {
  long number = -1;
  if (!take(cursor, " "))
    return -1;
  while (cursor->at < cursor->end && *cursor->at >= '0' && *cursor->at <= '9' &&
         number < MaxNumber)
    number = (number < 0 ? 0 : number * 10) + (*cursor->at++ - '0');
  return number;
}

static int pay(struct Ledger *ledger, struct Cursor *cursor) {
  struct Account *from = find(ledger, takeNumber(cursor));
  struct Account *to = find(ledger, takeNumber(cursor));
  const long amount = takeNumber(cursor);
  if (!from || !to || amount <= 0 || amount > from->balance)
    return 0;
  from->balance -= amount;
  to->balance += amount;
  if (ledger->auditor)
    ledger->auditor->audited += amount;
  return 1;
}

/* The planted bug: closing the auditor's account leaves `ledger->auditor`
 * dangling. It takes open accounts, money and an audit to get there. */
static int closeAccount(struct Ledger *ledger, struct Cursor *cursor) {
  const long number = takeNumber(cursor);
  struct Account *account = find(ledger, number);
  if (!account || account->balance != 0)
    return 0;
  ledger->accounts[number] = NULL;
#ifdef FIXED
  if (ledger->auditor == account)
    ledger->auditor = NULL;
#endif
  free(account);
  return 1;
}

int ledgerRun(struct Ledger *ledger, const char *script, size_t length) {
  struct Cursor cursor = {script, script + length};
  int done = 0;
  while ((take(&cursor, "pay")
              ? pay(ledger, &cursor)
              : take(&cursor, "close") && closeAccount(ledger, &cursor)) &&
         take(&cursor, ";"))
    ++done;
  return done;
}
