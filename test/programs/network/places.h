/* A place is a port on the loopback address, or the path of a Unix socket. */
#pragma once

#include "program.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#ifndef TYPE
#define TYPE SOCK_STREAM
#endif

union Address {
  struct sockaddr any;
  struct sockaddr_in internet;
  struct sockaddr_un local;
};

static inline union Address addressOf(const char *place) {
  union Address address = {.local = {AF_UNIX}};
  if (strchr(place, '/'))
    snprintf(address.local.sun_path, sizeof address.local.sun_path, "%s",
             place);
  else
    address.internet = (struct sockaddr_in){
        AF_INET, htons(strtol(place, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
  return address;
}

static inline int listenAt(const char *place) {
  const union Address address = addressOf(place);
  const int own = socket(address.any.sa_family, TYPE, 0);
  if (TYPE == SOCK_STREAM)
    setsockopt(own, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
  if (address.any.sa_family == AF_UNIX)
    unlink(place);
  if (bind(own, &address.any, sizeof address.local) != 0)
    exit(3);
  listen(own, 8);
  return own;
}

static inline int connectTo(const char *place) {
  const union Address address = addressOf(place);
  const int own = socket(address.any.sa_family, TYPE, 0);
  if (connect(own, &address.any, sizeof address.local) != 0)
    exit(4);
  return own;
}
