/* An ordinary user of the library. It runs clean, and is no fuzz driver. */
#include "ledger.h"

#include <stdio.h>
#include <string.h>

int main(void) {
  struct Ledger *ledger = ledgerCreate();
  const int savings = ledgerOpen(ledger, 500);
  const int current = ledgerOpen(ledger, 20);
  ledgerOpen(ledger, 0);
  ledgerAudit(ledger, ledgerOpen(ledger, 0));

  const char *script = "close 2;pay 0 1 75;";
  const int done = ledgerRun(ledger, script, strlen(script));
  printf("%d commands; savings %ld, current %ld\n", done,
         ledgerBalance(ledger, savings), ledgerBalance(ledger, current));
  ledgerDestroy(ledger);
  return 0;
}
