/* Passes the point objects that end at protected pages, or lie in them. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

enum { Page = 4096 };

struct Document {
  long used;
  char rest[200];
};

int parse(struct Document *document, const char *text);

static _Alignas(Page) char table[3 * Page];

/* By the C library, by its `syscall`, or behind its back. */
static void protect(int way, char *page, long protection) {
  long result = SYS_mprotect;
  if (way == 0)
    mprotect(page, Page, (int)protection);
  else if (way == 1)
    syscall(SYS_mprotect, page, Page, protection);
  else
    __asm__ volatile("syscall"
                     : "+a"(result)
                     : "D"(page), "S"((long)Page), "d"(protection)
                     : "rcx", "r11", "memory");
}

static int use(int way, char *room) {
  char *guard = room + (Page - (size_t)room % Page) + Page;
  memcpy(guard - 6, "hello", 6);
  int sum = parse((struct Document *)guard, guard - 6);
  protect(way, guard, PROT_NONE);
  sum += parse((struct Document *)(guard - 16), guard - 6);
  sum += parse((struct Document *)guard, guard - 6);
  protect(way, guard, PROT_READ | PROT_WRITE);
  return sum;
}

int main(void) {
  char *block = calloc(3, Page);
  int sum = 0;
  /* Long enough for the runtime to keep what it has learned of the pages. */
  for (int round = 0; round < 1500; ++round) {
    const int way = round < 20 ? 2 : round % 2;
    sum += use(way, block) + use(way, table);
  }
  printf("passed %d\n", sum);
  free(block);
  return 0;
}
