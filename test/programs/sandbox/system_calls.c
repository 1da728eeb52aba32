/* Tries to leave a trace in its own folder, by libc and by raw system calls. */
#include "program.h"

#include <fcntl.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

static int log;
static char *shared;

void setUp(void) {
  log = open("log", O_RDWR);
  shared = mmap(NULL, 4, PROT_READ | PROT_WRITE, MAP_SHARED, log, 0);
}

int target(const char *data, size_t size) {
  if (!isTriggered(data, size))
    return 0;
  long result = SYS_unlink;
  __asm__ volatile("syscall"
                   : "+a"(result)
                   : "D"("keep")
                   : "rcx", "r11", "memory");
  mkdir("folder", 0700);
  FILE *file = fopen("created", "w");
  if (file)
    fclose(file);
  shared[0] = 'X';
  puts("printed");
  fflush(stdout);
  if (fork() == 0)
    _exit(mkdir("child", 0700));
  return (int)write(log, "more", 4) + ftruncate(log, 0);
}
