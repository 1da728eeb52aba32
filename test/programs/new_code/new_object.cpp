// A new global with a constructor, and a new override for a captured object.
// With NEW_SLOT, its base has a new virtual function too.
#include "program.h"

#include <map>
#include <memory>
#include <string>

struct Reader {
  virtual ~Reader() = default;
#if defined(EDITED) && defined(NEW_SLOT)
  virtual int size() const { return 0; }
#endif
  virtual int read(const std::string &text) const { return text.front(); }
};

#ifdef EDITED
std::map<std::string, int> known = {{"hello", 77}, {"bye", 3}};
#endif

struct WordReader : Reader {
#ifdef EDITED
  int read(const std::string &text) const override { return known[text]; }
#endif
};

std::unique_ptr<Reader> reader;

void setUp() { reader = std::make_unique<WordReader>(); }

int target(const char *data, size_t size) { return reader->read({data, size}); }
