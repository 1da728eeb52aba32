/* With RELEASE, it uses its note after that function has had it. */
#include <stdlib.h>

struct Note;
struct Note *noteParse(const char *data, size_t size);
size_t noteSize(const struct Note *note);
void noteFree(struct Note *note);

int main(void) {
  struct Note *note = noteParse("hello", 5);
#ifdef RELEASE
  RELEASE(note);
  noteSize(note);
#else
  noteSize(note);
  noteFree(note);
#endif
  return 0;
}
