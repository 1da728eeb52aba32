#pragma once

#include <stddef.h>

struct Job {
  int priority;
  void (*onDone)(int);
  const char *text;
  size_t count;
  long flags;
  int retries;
  int owner;
  void *context;
};

int runJob(struct Job *job);
