/* A library with objects, for hosts to use and misuse. Parsing fails on a '!'.
 * With PLANTED, it has three bugs that only show after the call. */
#pragma once

#include "program.h"

struct Document {
  char *title;
  /* Only for text that starts with '#'. */
  char *comment;
  char kind;
  /* Hosts that have a share in the title. */
  int titleUsers;
};

/* Null on failure. */
struct Document *parse(const char *data, size_t size);
/* Returns -1 on failure, after which the document may only be destroyed. */
int parseInto(struct Document **result, const char *data, size_t size);
/* Returns the first byte's value, or -1. */
int classify(const char *data, size_t size);
/* Gives `take` a copy, which it has to free. */
int feed(const char *data, size_t size, void (*take)(char *));

int titleLength(const struct Document *document);
/* The caller frees it. May be null. */
char *takeComment(struct Document *document);
/* The caller has a share in it until it calls releaseTitle. */
char *retainTitle(struct Document *document);
void retainTitleInto(struct Document *document, char **title);
void releaseTitle(struct Document *document);
int render(const struct Document *document);
void destroy(struct Document *document);
