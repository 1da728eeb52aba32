#include "endpoints.h"

#include <ifaddrs.h>
#include <net/if.h>
#include <netdb.h>

static struct sockaddr_in address;
static int old;

void setUp(void) {
  old = boundSocket(SOCK_DGRAM, &address);
  sendto(old, "waiting", 7, 0, (struct sockaddr *)&address, sizeof address);
}

static void showArrival(void) {
  char bytes[4] = "";
  union {
    struct cmsghdr header;
    char room[64];
  } control = {0};
  struct msghdr message = {.msg_iov = &(struct iovec){bytes, 3},
                           .msg_iovlen = 1,
                           .msg_control = &control,
                           .msg_controllen = sizeof control};
  SHOW(recvmsg(old, &message, 0));
  const struct in_pktinfo *arrival = (void *)CMSG_DATA(&control.header);
  printf("%s %#x %zu %d %s\n", bytes, message.msg_flags, message.msg_controllen,
         arrival->ipi_ifindex, inet_ntoa(arrival->ipi_addr));
}

static void showDetails(void) {
  struct sockaddr_in place;
  struct sockaddr_in other;
  const int own = boundSocket(SOCK_DGRAM, &place);
  const int peer = boundSocket(SOCK_DGRAM, &other);
  connectTo(own, &other);
  setsockopt(own, SOL_SOCKET, SO_TIMESTAMP, &(int){1}, sizeof(int));
  setsockopt(own, IPPROTO_IP, IP_RECVTTL, &(int){1}, sizeof(int));
  sendto(old, "stranger", 8, 0, (struct sockaddr *)&place, sizeof place);
  sendto(peer, "peer", 4, 0, (struct sockaddr *)&place, sizeof place);
  struct cmsghdr control[8] = {0};
  struct msghdr message = {.msg_control = control,
                           .msg_controllen = sizeof control};
  SHOW(recvmsg(own, &message, MSG_TRUNC));
  for (struct cmsghdr *one = CMSG_FIRSTHDR(&message); one;
       one = CMSG_NXTHDR(&message, one))
    printf("%d %d %zu\n", one->cmsg_level, one->cmsg_type, one->cmsg_len);
  sendto(peer, "peer", 4, 0, (struct sockaddr *)&place, sizeof place);
  struct msghdr noRoom = {0};
  SHOW(recvmsg(own, &noRoom, 0));
  SHOW(noRoom.msg_flags);
  int size = 0;
  getsockopt(own, IPPROTO_IP, IP_MTU, &size, &(socklen_t){sizeof size});
  SHOW(size > 1000);
}

static void showMachine(void) {
  struct ifaddrs *all = NULL;
  SHOW(getifaddrs(&all));
  for (const struct ifaddrs *one = all; one; one = one->ifa_next)
    if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET &&
        (one->ifa_flags & IFF_LOOPBACK))
      printf("%s %s\n", one->ifa_name,
             inet_ntoa(((struct sockaddr_in *)one->ifa_addr)->sin_addr));
  freeifaddrs(all);
  SHOW(if_nametoindex("lo"));
  struct addrinfo *found = NULL;
  if (SHOW(getaddrinfo("localhost", "80",
                       &(struct addrinfo){.ai_family = AF_INET}, &found)) == 0)
    puts(inet_ntoa(((struct sockaddr_in *)found->ai_addr)->sin_addr));
  freeaddrinfo(found);
}

TARGET {
  showRead(old, 60);
  struct sockaddr_in other;
  const int own = boundSocket(SOCK_DGRAM, &other);
  SHOW(send(own, "a", 1, 0));
  SHOW(listen(own, 1));
  SHOW(connectTo(own, &address));
  SHOW(setsockopt(old, IPPROTO_IP, IP_PKTINFO, &(int){1}, sizeof(int)));
  SHOW(send(own, "first", 5, 0));
  SHOW(send(own, "", 0, 0));
  SHOW(send(own, "third", 5, 0));
  showEvents(old);
  SHOW(recv(old, &(char){0}, 1, MSG_PEEK | MSG_TRUNC));
  showArrival();
  struct sockaddr_in from = {0};
  SHOW(recvfrom(old, &(char){0}, 1, 0, (struct sockaddr *)&from,
                &(socklen_t){sizeof from}));
  SHOW(memcmp(&from, &other, sizeof from));
  struct mmsghdr several[2] = {0};
  SHOW(recvmmsg(old, several, 2, MSG_DONTWAIT, NULL));
  showEvents(old);
  static const char large[70000];
  SHOW(send(own, large, sizeof large, 0));
  showDetails();
  showMachine();
  return 0;
}
