#include "show.h"

#include <sys/resource.h>
#include <sys/utsname.h>

TARGET {
  struct utsname names;
  struct rlimit files;
  uname(&names);
  getrlimit(RLIMIT_NOFILE, &files);
  printf("%d %d %d %d %d %d %o\n", getpid(), gettid(), getppid(), getpgrp(),
         getuid(), getegid(), umask(077));
  printf("%s %s %lu\n", names.release, names.nodename, files.rlim_cur);
  SHOW(sysconf(_SC_NPROCESSORS_ONLN));
  return isatty(1);
}
