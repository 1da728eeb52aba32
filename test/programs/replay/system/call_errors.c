/* The wrong calls of each kind that the virtual system serves. */
#include "show.h"

#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/resource.h>
#include <sys/select.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <sys/uio.h>
#include <time.h>

enum { Closed = 99, Nobody = 0x3fffff, BadFlag = 0x4000000 };

static char bytes[64];

static void onPaths(void) {
  struct stat status;
  SHOW(open("data/new/", O_CREAT | O_WRONLY, 0600));
  SHOW(open("data/text/", O_RDONLY));
  SHOW(open("data/text", O_TMPFILE | O_RDWR, 0600));
  SHOW(open("data", O_TMPFILE | O_RDONLY, 0600));
  SHOW(openat(Closed, "text", O_RDONLY));
  SHOW(access("data/text", 64));
  SHOW(faccessat(AT_FDCWD, "data/text", X_OK, AT_EACCESS));
  SHOW(fstatat(AT_FDCWD, "data/text", &status, BadFlag));
  SHOW(syscall(SYS_stat, "data/text", NULL));
  SHOW(readlink("data/text", bytes, sizeof bytes));
  SHOW(readlink("", bytes, sizeof bytes));
  SHOW(syscall(SYS_readlink, "data/link", bytes, 0));
  SHOW(unlinkat(AT_FDCWD, "data/text", BadFlag));
  SHOW(unlink("data/."));
  SHOW(rmdir("data/."));
  SHOW(rmdir("data/inner/.."));
  SHOW(rmdir("data/text"));
  SHOW(mkdir("data/.", 0700));
  SHOW(rename("data/.", "elsewhere"));
  SHOW(renameat2(AT_FDCWD, "data/text", AT_FDCWD, "data/other", BadFlag));
  SHOW(linkat(AT_FDCWD, "data/text", AT_FDCWD, "data/more", BadFlag));
  SHOW(truncate("data", 0));
  SHOW(truncate("data/text", -1));
  SHOW(chdir("data/text"));
  SHOW(chown("data/loop", -1, -1));
  SHOW(getcwd(bytes, 1));
  const struct timespec times[] = {{0, -5}, {0, 0}};
  SHOW(utimensat(AT_FDCWD, "data/text", times, 0));
}

static void onDescriptors(void) {
  int ends[2];
  const int reading = open("data/text", O_RDONLY);
  const int writing = open("data/other", O_WRONLY);
  const int folder = open("data", O_RDONLY);
  const int place = open("data/text", O_PATH);
  SHOW(pipe2(ends, BadFlag));
  SHOW(pipe(ends));
  const int all[] = {reading, writing, folder, place, ends[1], Closed};
  for (int i = 0; i < 6; ++i) {
    const int one = all[i];
    printf("descriptor %d\n", i);
    SHOW(read(one, bytes, 0));
    SHOW(write(one, bytes, 0));
    SHOW(pread(one, bytes, 1, 0));
    SHOW(pwrite(one, "o", 1, 0));
    SHOW(lseek(one, -1, SEEK_SET));
    SHOW(lseek(one, 0, 77));
    SHOW(ftruncate(one, 6));
    SHOW(fsync(one));
    SHOW(posix_fadvise(one, 0, 0, 77));
    SHOW(fchmod(one, i == 2 ? 0755 : 0644));
    SHOW(fcntl(one, F_SETFL, 0));
    SHOW(isatty(one) - 1);
    SHOW(syscall(SYS_getdents64, one, bytes, 1));
  }
  SHOW(pread(reading, bytes, 1, -1));
  SHOW(syscall(SYS_readv, reading, bytes, -1L));
  SHOW(ftruncate(writing, -1));
  SHOW(fallocate(writing, 0, 0, 0));
  SHOW(dup3(reading, 50, BadFlag));
  SHOW(dup2(reading, -1));
  SHOW(fcntl(reading, F_DUPFD, -1));
  SHOW(close_range(5, 4, 0));
  SHOW(fchdir(reading));
  SHOW(memfd_create("name", BadFlag));
  fd_set set;
  FD_ZERO(&set);
  FD_SET(Closed - 40, &set);
  struct timeval none = {0, 0};
  SHOW(select(Closed - 39, &set, NULL, NULL, &none));
  SHOW(select(-1, NULL, NULL, NULL, &none));
  struct pollfd closed = {Closed, POLLIN, 0};
  SHOW(poll(&closed, 1, 0) + closed.revents);
}

static void onTheProcess(void) {
  struct timespec time = {0, -1};
  SHOW(nanosleep(&time, NULL));
  SHOW(syscall(SYS_clock_gettime, 77, &time));
  SHOW(syscall(SYS_clock_getres, 77, &time));
  SHOW(getrandom(bytes, 1, BadFlag));
  SHOW(kill(getpid(), 999));
  SHOW(sigaction(SIGKILL, &(struct sigaction){.sa_handler = SIG_IGN}, NULL));
  SHOW(syscall(SYS_rt_sigprocmask, 77, bytes, NULL, 8));
  SHOW(syscall(SYS_rt_sigprocmask, SIG_BLOCK, bytes, NULL, 4));
  SHOW(sigaltstack(&(stack_t){.ss_sp = bytes, .ss_size = sizeof bytes}, NULL));
  struct rlimit limit = {10, 5};
  SHOW(setrlimit(RLIMIT_CORE, &limit));
  SHOW(getrlimit(77, &limit));
  struct rusage usage;
  SHOW(getrusage(77, &usage));
  cpu_set_t processors;
  CPU_ZERO(&processors);
  SHOW(sched_setaffinity(0, sizeof processors, &processors));
  SHOW(syscall(SYS_sched_getaffinity, 0, 1, &processors));
  SHOW(getpgid(Nobody));
  SHOW(syscall(SYS_futex, bytes + 1, 1, 1));
}

TARGET {
  onPaths();
  onDescriptors();
  onTheProcess();
  return 0;
}
