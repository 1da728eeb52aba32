#include "job.h"

static void onDone(int words) { (void)words; }

int main(void) {
  return runJob(&(struct Job){.priority = 2,
                              .onDone = onDone,
                              .text = "hello there",
                              .count = 11}) -
         1;
}
