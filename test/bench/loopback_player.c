/* loopback_player restart|keep tcp|udp PORT SECONDS 'DIALOGUES/...' SERVER...
 *
 * Plays dialogues to a real server as AFLNet does, and prints how many in a
 * second. It is quicker than that tool: it neither mutates nor reads coverage,
 * skips pauses, and goes on at a reply's first byte. */
#include <arpa/inet.h>
#include <fcntl.h>
#include <glob.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { markSize = 7, mostPeers = 100, millisecondsForReply = 1 };

static struct sockaddr_in address = {.sin_family = AF_INET};
static int type;

static double now(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* -1 if nothing listens. */
static int call(int ownType) {
  const int own = socket(AF_INET, ownType, 0);
  setsockopt(own, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  /* Or else the ports would run out. */
  setsockopt(own, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0},
             sizeof(struct linger));
  if (connect(own, (struct sockaddr *)&address, sizeof address) == 0)
    return own;
  close(own);
  return -1;
}

/* Each of the servers listens on TCP too. */
static pid_t start(char **command) {
  const pid_t server = fork();
  if (server == 0) {
    dup2(open("/dev/null", O_WRONLY), STDOUT_FILENO);
    dup2(STDOUT_FILENO, STDERR_FILENO);
    execv(command[0], command);
    _exit(127);
  }
  for (; waitpid(server, NULL, WNOHANG) == 0; usleep(200))
    if (close(call(SOCK_STREAM)) == 0)
      return server;
  fprintf(stderr, "%s has ended before it listened\n", command[0]);
  exit(2);
}

static void stop(pid_t server) {
  kill(server, SIGKILL);
  waitpid(server, NULL, 0);
}

static int isMark(const char *at, const char *end) {
  return end - at >= markSize && memcmp(at, "\xff<", 2) == 0 &&
         memcmp(at + 5, ">\xfe", 2) == 0;
}

static void say(int *peer, const char *bytes, size_t size) {
  static char reply[1 << 16];
  if (*peer <= 0)
    *peer = call(type);
  if (send(*peer, bytes, size, MSG_NOSIGNAL | MSG_DONTWAIT) > 0 &&
      poll(&(struct pollfd){*peer, POLLIN, 0}, 1, millisecondsForReply) > 0)
    recv(*peer, reply, sizeof reply, 0);
}

static void play(const char *file) {
  static char bytes[1 << 20];
  const int input = open(file, O_RDONLY);
  const char *end = bytes + read(input, bytes, sizeof bytes);
  close(input);
  int peers[mostPeers] = {0};
  for (const char *at = bytes; at < end;) {
    const char *mark = isMark(at, end) ? at : "\xff<s00>\xfe";
    const char *message = at += mark == at ? markSize : 0;
    while (at < end && !isMark(at, end))
      ++at;
    int *peer = &peers[strtoul(mark + 3, NULL, 10) % mostPeers];
    if (mark[2] == 's') {
      say(peer, message, at - message);
    } else if (mark[2] != 'w' && *peer > 0) {
      close(*peer);
      *peer = 0;
    }
  }
  for (int i = 0; i < mostPeers; ++i)
    if (peers[i] > 0)
      close(peers[i]);
}

int main(int count, char **arguments) {
  glob_t files;
  if (count < 7 || glob(arguments[5], 0, NULL, &files) != 0)
    return 2;
  const int restarts = strcmp(arguments[1], "restart") == 0;
  type = strcmp(arguments[2], "udp") == 0 ? SOCK_DGRAM : SOCK_STREAM;
  address.sin_port = htons(strtol(arguments[3], NULL, 10));
  address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  const double seconds = strtod(arguments[4], NULL);
  const double begin = now();
  size_t played = 0;
  for (pid_t server = start(arguments + 6);; server = start(arguments + 6)) {
    int hasEnded = 0;
    do {
      play(files.gl_pathv[played++ % files.gl_pathc]);
      hasEnded = waitpid(server, NULL, WNOHANG) != 0;
    } while (!restarts && !hasEnded && now() < begin + seconds);
    if (!hasEnded)
      stop(server);
    if (now() >= begin + seconds)
      break;
  }
  printf("%.1f\n", (double)played / (now() - begin));
  return 0;
}
