// A program's peers, as C that is linked into it.
#include "capture/image/queries/environment.h"
#include "capture/image/socket_address.h"
#include "tools/engine/reproducers/reproducers.h"

namespace invivo::reproduce {
namespace {

constexpr const char *playerHead =
    R"c(/* Plays the peers of the program that it is linked into. Before main, it forks:
   the child goes on as the program, and the parent talks to it. */
#define _GNU_SOURCE
#include <errno.h>
#include <glob.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

struct Bytes { const char *start; size_t size; };
#define BYTES(text) {text, sizeof text - 1}
/* A caller turns to the address, and the program turns to any other peer there.
   With an ordinal, it is the program's so-manyth port that Linux chooses. */
struct Peer { int calls, type, ordinal; struct Bytes address; int socket, hasClosed; struct sockaddr_storage from; socklen_t fromSize; };
enum Verb { SENDS, IS_SENT, CLOSES, RESETS, WAITS };
struct Step { enum Verb verb; int peer; struct Bytes bytes; };

)c";

constexpr const char *playerBody = R"c(
#define EACH(item, array) for (__typeof__(&*array) item = array; item < array + sizeof array / sizeof *array; ++item)

void __sanitizer_set_death_callback(void (*)(void)) __attribute__((weak));
void __lsan_do_leak_check(void) __attribute__((weak));

/* Shared with the program, and with the children that it forks. */
static volatile struct { int hasFault, isOver, ports; } *shared;
static int status;
static pid_t program;

static void noteFault(void) { shared->hasFault = 1; }

static void *checkLeaks(void *unused) {
  while (!shared->isOver) usleep(50000);
  __lsan_do_leak_check();
  return unused;
}

/* Keeps the program on the loopback address. */
int bind(int socket, __CONST_SOCKADDR_ARG given, socklen_t size) {
  union { struct sockaddr_in v4; struct sockaddr_in6 v6; struct sockaddr_storage any; } own = {0};
  memcpy(&own, given.__sockaddr__, size < sizeof own ? size : sizeof own);
  if (own.any.ss_family != AF_INET && own.any.ss_family != AF_INET6)
    return syscall(SYS_bind, socket, &own, size);
  const int ordinal = own.v4.sin_port == 0 ? ++shared->ports : -1;
  EACH(peer, peers)
    if (peer->ordinal == ordinal) memcpy(&own.v4.sin_port, peer->address.start + 2, 2);
  if (own.any.ss_family == AF_INET && own.v4.sin_addr.s_addr == INADDR_ANY)
    own.v4.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
  if (own.any.ss_family == AF_INET6 && IN6_IS_ADDR_UNSPECIFIED(&own.v6.sin6_addr))
    own.v6.sin6_addr = in6addr_loopback;
  return syscall(SYS_bind, socket, &own, size);
}

/* Signals all below the process, and says whether any is at work. */
static int visit(pid_t process, int signal) {
  char text[512];
  int isBusy = 0;
  glob_t threads = {0};
  snprintf(text, sizeof text, "/proc/%d/task/*", process);
  glob(text, 0, NULL, &threads);
  for (size_t i = 0; i < threads.gl_pathc; ++i) {
    snprintf(text, sizeof text, "%s/children", threads.gl_pathv[i]);
    FILE *file = fopen(text, "r");
    for (pid_t child; file && fscanf(file, "%d", &child) == 1; kill(child, signal))
      isBusy |= visit(child, signal);
    if (file) fclose(file);
    snprintf(text, sizeof text, "%s/stat", threads.gl_pathv[i]);
    if (process == getpid() || !(file = fopen(text, "r"))) continue;
    const char *end = fgets(text, sizeof text, file) ? strrchr(text, ')') : NULL;
    isBusy |= end && (end[2] == 'R' || end[2] == 'D');
    fclose(file);
  }
  globfree(&threads);
  return isBusy;
}

static void finish(void) {
  /* A process may replace a child before it dies itself. */
  do visit(getpid(), SIGKILL);
  while (wait(NULL) > 0 || errno == EINTR);
  _exit(shared->hasFault ? 86 : WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status));
}

static void stop(int signal) { finish(); }

/* Until the program is idle, or has had so many looks. */
static void settle(long looks) {
  for (int idle = 0, own; idle < 5 && looks-- > 0; usleep(4000)) {
    idle = visit(getpid(), 0) ? 0 : idle + 1;
    pid_t ended;
    while ((ended = waitpid(-1, &own, WNOHANG)) > 0)
      if (ended == program) status = own;
    if (ended < 0) finish();
  }
}

static int isReadable(int socket, int milliseconds) {
  return socket > 0 && poll(&(struct pollfd){socket, POLLIN}, 1, milliseconds) > 0;
}

static int listeners[sizeof peers / sizeof *peers];

static void listenFor(struct Peer *peer) {
  const struct sockaddr *address = (const void *)peer->address.start;
  int *listener = &listeners[peer - peers];
  EACH(other, peers)
    if (other < peer && !other->calls && other->type == peer->type && other->address.size == peer->address.size &&
        memcmp(other->address.start, address, peer->address.size) == 0)
      *listener = listeners[other - peers];
  if (*listener) return;
  *listener = socket(address->sa_family, peer->type, 0);
  if (peer->type != SOCK_DGRAM) setsockopt(*listener, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (syscall(SYS_bind, *listener, address, peer->address.size) != 0) {
    perror("Stop the server that the program talked to, as its address is needed");
    _exit(2);
  }
  listen(*listener, 128);
}

/* Or else the messages could go to the server that has the address. */
static void checkFree(const struct Peer *peer) {
  const struct sockaddr *address = (const void *)peer->address.start;
  const int probe = socket(address->sa_family, peer->type, 0);
  if (peer->type != SOCK_DGRAM) setsockopt(probe, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (address->sa_family == AF_UNIX ? connect(probe, address, peer->address.size) == 0
      : syscall(SYS_bind, probe, address, peer->address.size) != 0 && errno == EADDRINUSE) {
    fputs("Stop the server that is running, as its address is needed\n", stderr);
    _exit(2);
  }
  close(probe);
}

static void reach(struct Peer *peer) {
  const struct sockaddr *address = (const void *)peer->address.start;
  const int listener = listeners[peer - peers];
  if (!peer->calls && peer->type == SOCK_DGRAM) peer->socket = listener;
  else if (!peer->calls && isReadable(listener, 5000)) peer->socket = accept(listener, NULL, NULL);
  for (int tries = 0; peer->calls && tries < 500; ++tries, close(peer->socket), settle(10)) {
    peer->socket = socket(address->sa_family, peer->type, 0);
    if (address->sa_family == AF_UNIX) syscall(SYS_bind, peer->socket, address, sizeof address->sa_family);
    if (connect(peer->socket, address, peer->address.size) == 0) break;
  }
  setsockopt(peer->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int));
  peer->hasClosed = 0;
}

/* What the program chooses by chance, such as a query's number, is now another.
   Later messages get that in place of what was expected. */
static void echo(struct Step *reply, const char *got, size_t size) {
  const char *expected = reply->bytes.start;
  for (size_t at = 0, end; size == reply->bytes.size && at < size; at = end) {
    end = at + 1;
    if (got[at] == expected[at]) continue;
    for (size_t i = end; i < size && i < end + 3; ++i)
      if (got[i] != expected[i]) end = i + 1;
    EACH(step, steps) {
      if (step < reply || step->verb != SENDS) continue;
      const char *place = end - at >= 6 ? memmem(step->bytes.start, step->bytes.size, expected + at, end - at)
          : end <= step->bytes.size && step->peer == reply->peer ? step->bytes.start + at : NULL;
      if (!place || memcmp(place, expected + at, end - at) != 0) continue;
      char *copy = memcpy(malloc(step->bytes.size), step->bytes.start, step->bytes.size);
      memcpy(copy + (place - step->bytes.start), got + at, end - at);
      step->bytes.start = copy;
    }
  }
}

static void take(struct Step *step) {
  static char got[1 << 20];
  struct Peer *peer = &peers[step->verb == WAITS ? 0 : step->peer];
  if (step->verb == WAITS) return (void)sleep(step->peer);
  if (!peer->socket || (peer->hasClosed && step->verb == SENDS)) reach(peer);
  if (step->verb == IS_SENT) {
    peer->fromSize = sizeof peer->from;
    const ssize_t size = !isReadable(peer->socket, 1000) ? 0 : recvfrom(peer->socket, got,
        peer->type == SOCK_STREAM ? step->bytes.size : sizeof got, 0, (struct sockaddr *)&peer->from, &peer->fromSize);
    return echo(step, got, size);
  }
  settle(500);
  const int answers = !peer->calls && peer->type == SOCK_DGRAM;
  if (step->verb == SENDS)
    sendto(peer->socket, step->bytes.start, step->bytes.size, MSG_NOSIGNAL,
           answers ? (struct sockaddr *)&peer->from : NULL, answers ? peer->fromSize : 0);
  if (step->verb == CLOSES) shutdown(peer->socket, SHUT_WR);
  if (step->verb == RESETS) {
    setsockopt(peer->socket, SOL_SOCKET, SO_LINGER, &(struct linger){1, 0}, sizeof(struct linger));
    close(peer->socket);
    peer->socket = -1;
  }
  peer->hasClosed = step->verb != SENDS;
}

__attribute__((constructor(101))) static void play(void) {
  shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  EACH(peer, peers)
    if (peer->type) peer->calls ? checkFree(peer) : listenFor(peer);
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  if ((program = fork()) == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    EACH(listener, listeners)
      if (*listener) close(*listener);
    if (__sanitizer_set_death_callback) __sanitizer_set_death_callback(noteFault);
    if (LEAKS) pthread_create(&(pthread_t){0}, NULL, checkLeaks, NULL);
    return;
  }
  signal(SIGINT, stop);
  signal(SIGTERM, stop);
  signal(SIGHUP, stop);
  signal(SIGQUIT, stop);
  settle(2500);
  EACH(step, steps) take(step);
  settle(HANGS ? 1L << 40 : 2500);
  /* A thread that sleeps may have work left. */
  shared->isOver = 1;
  usleep(500000);
  settle(2500);
  finish();
}
)c";

/// Of no more than one line of the source each.
std::string bytesInC(std::string_view bytes) {
  constexpr std::size_t longestLine = 72;
  std::string text = "BYTES(\"";
  std::size_t lineStart = 0;
  for (const unsigned char byte : bytes) {
    if (text.size() - lineStart > longestLine) {
      text += "\"\n    \"";
      lineStart = text.size();
    }
    text +=
        byte == '\n'   ? "\\n"
        : byte == '\r' ? "\\r"
        : byte < ' ' || byte > '~' || byte == '"' || byte == '\\' || byte == '?'
            ? fmt::format("\\{:03o}", byte)
            : std::string(1, static_cast<char>(byte));
  }
  return text + "\")";
}

/// Where the player finds the program, or is found.
std::string meetingPlace(const SavedPeer &peer) {
  std::string address =
      peer.role == SavedPeer::Role::Caller ? peer.local : peer.remote;
  if (isWildcard(address)) {
    const std::string_view host = hostOf(address);
    const std::size_t at = host.data() - address.data();
    address[at] = host.size() == sizeof(in_addr) ? IN_LOOPBACKNET : 0;
    address[at + host.size() - 1] = 1;
  }
  return address;
}

Result<> checkLocal(const SavedPeer &peer) {
  if (!isLocal(meetingPlace(peer)))
    return fail("it talks to a peer that is not on the loopback address; "
                "capture it with one that is");
  return {};
}

Result<std::string> describePeer(const SavedPeer &peer) {
  const std::string address = meetingPlace(peer);
  const bool calls = peer.role == SavedPeer::Role::Caller;
  if (peer.role == SavedPeer::Role::Child || peer.descriptor != noDescriptor)
    return fail("it has a connection from its parent or to its child, which no "
                "script can take over");
  INVIVO_TRY(checkLocal(peer));
  return fmt::format("{{{:d}, {}, {}, {}}}", calls,
                     peer.type == SOCK_STREAM  ? "SOCK_STREAM"
                     : peer.type == SOCK_DGRAM ? "SOCK_DGRAM"
                                               : "SOCK_SEQPACKET",
                     calls ? peer.ordinal : 0, bytesInC(address));
}

const char *nameOfVerb(Verb verb) {
  return verb == Verb::Send    ? "SENDS"
         : verb == Verb::Reply ? "IS_SENT"
         : verb == Verb::Close ? "CLOSES"
         : verb == Verb::Reset ? "RESETS"
                               : "WAITS";
}

} // namespace

Result<std::string> writePlayer(const Subject &subject,
                                const std::vector<SavedMessage> &conversation,
                                bool isChanged) {
  const std::vector<SavedPeer> &recorded = subject.saved.activity.peers;
  const SecretFinder secrets(subject.catalog.image, subject.start);
  // The program turns to it even if the fault comes before any message.
  for (const SavedPeer &peer : recorded)
    if (peer.role == SavedPeer::Role::Callee)
      INVIVO_TRY(checkLocal(peer));
  std::set<std::uint32_t> speakers;
  for (const SavedMessage &message : conversation)
    if (message.verb != Verb::Wait &&
        (message.verb != Verb::Reply ||
         !hasPath(recorded[message.peer % recorded.size()].remote)))
      speakers.insert(message.peer);
  std::map<std::uint32_t, std::string> peers;
  std::string steps;
  for (const auto &[verb, number, bytes] : conversation) {
    const SavedPeer &peer = recorded[number % recorded.size()];
    if (verb != Verb::Wait && peer.isOwn() && isChanged)
      return fail("the program sends those messages to itself, where no script "
                  "can change them");
    // One such as the system's log only listens, and can be the real one.
    if (verb != Verb::Wait && (peer.isOwn() || !speakers.contains(number)))
      continue;
    if (!secrets.find(bytes).empty())
      return fail("its messages hold a secret");
    if (verb != Verb::Wait)
      peers[number] = INVIVO_TRY(describePeer(peer));
    steps += fmt::format("  {{{}, {}, {}}},\n", nameOfVerb(verb), number,
                         bytesInC(bytes));
  }
  if (peers.empty())
    return "";
  std::string text = playerHead;
  text += fmt::format("enum {{ LEAKS = {:d}, HANGS = {:d} }};\n\n"
                      "static struct Peer peers[] = {{\n",
                      subject.finding.kind == "leak",
                      subject.finding.kind == "timeout");
  for (const auto &[number, peer] : peers)
    text += fmt::format("  [{}] = {},\n", number, peer);
  return text + "};\n\nstatic struct Step steps[] = {\n" + steps + "};\n" +
         playerBody;
}

} // namespace invivo::reproduce
