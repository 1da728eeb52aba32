#pragma once

#include <stddef.h>

struct Leaf {
  char *label;
};

struct Tree {
  struct Leaf *root;
};

void treeInit(struct Tree *tree);
int treeLoad(struct Tree **tree, const char *data, size_t size);
int leafSet(struct Leaf *leaf, const char *data, size_t size);
