/* Looks for its own unwind table as an unwinder for an older glibc does. */
#include "show.h"

#include <link.h>

static int hasTableFor(struct dl_phdr_info *module, size_t size,
                       void *address) {
  int holdsIt = 0;
  int hasTable = 0;
  for (int i = 0; i < module->dlpi_phnum; ++i) {
    const ElfW(Phdr) *part = &module->dlpi_phdr[i];
    const size_t start = module->dlpi_addr + part->p_vaddr;
    holdsIt |=
        part->p_type == PT_LOAD && (size_t)address - start < part->p_memsz;
    hasTable |= part->p_type == PT_GNU_EH_FRAME && *(const char *)start == 1;
  }
  return size > 0 && holdsIt && hasTable;
}

int askForCaller(int (*visit)(struct dl_phdr_info *, size_t, void *));

TARGET {
  const int hasTable = askForCaller(hasTableFor);
  return (int)SHOW(hasTable);
}
