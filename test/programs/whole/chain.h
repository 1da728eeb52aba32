#pragma once

struct Link {
  explicit Link(Link *following);
  Link *next() const { return following; }
  void setName(const char *name);

  int letters = 0;
  Link *following;
};

/// Of 1 to 3 links.
Link *makeChain(int length);
