/* Its struct has the name of one in harmless_types.c, which the state lacks. */
struct Cursor {
  int row;
} position;

__attribute__((constructor)) static void place(void) { position.row = 3; }
