#include "chain.h"

Link::Link(Link *following) : following(following) { setName("some link"); }

void Link::setName(const char *name) {
  for (; *name != '\0'; ++name)
    letters += *name == ' ' ? 0 : 1;
}

Link *makeChain(int length) {
  static Link last(nullptr);
  static Link middle(&last);
  static Link first(&middle);
  return length == 1 ? &last : length == 2 ? &middle : &first;
}
