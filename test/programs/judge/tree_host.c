#include "tree.h"

#include <stdlib.h>

int main(void) {
  struct Tree *tree = malloc(sizeof *tree);
  treeInit(tree);
  return leafSet(tree->root, "oak", 3) + treeLoad(&tree, "elm", 3);
}
