/* Its objects are set up by a call, reached by a field, and passed by address.
 */
#include "tree.h"
#include "program.h"

#include <stdlib.h>
#include <string.h>

void treeInit(struct Tree *tree) {
  memset(tree, 0, sizeof *tree);
  tree->root = malloc(sizeof *tree->root);
  tree->root->label = malloc(8);
}

int treeLoad(struct Tree **tree, const char *data, size_t size) {
  if (!*tree || size > 8 + PLANTED) {
    *tree = NULL;
    return -1;
  }
  memmove((*tree)->root->label, data, size);
  return 0;
}

int leafSet(struct Leaf *leaf, const char *data, size_t size) {
  if (size > 8 + PLANTED)
    return -1;
  memcpy(leaf->label, data, size);
  return 0;
}
