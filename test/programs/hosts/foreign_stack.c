/* Calls the point on a stack of its own, with junk where an unwinder would look
 * for the next frame. */
#include <stdio.h>
#include <stdlib.h>

struct Document;
int parse(struct Document *document, const char *text);

static void run(void) {
  printf("passed %d\n", parse(NULL, "hello") + parse(NULL, "all well"));
  exit(0);
}

int main(void) {
  static _Alignas(16) char stack[1 << 18];
  __asm__ volatile("mov %0, %%rsp; push $0x1234; jmp *%1"
                   :
                   : "r"(stack + sizeof stack), "r"(run));
  return 1;
}
