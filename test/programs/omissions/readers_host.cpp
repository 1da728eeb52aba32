#include <istream>

int countKeys(std::istream &in);
int pullAll(int (*readByte)());
int takeInput();
int parseName(const char *name);

namespace {

/// Its data is nowhere in memory.
class Alphabet : public std::streambuf {
  int underflow() override { return next > 'z' ? traits_type::eof() : next; }
  int uflow() override { return next > 'z' ? traits_type::eof() : next++; }

  int next = 'a';
};

} // namespace

int main(int count, char **arguments) {
  Alphabet letters;
  std::istream in(&letters);
  countKeys(in);
  pullAll([] { return 1; });
  takeInput();
  return count > 1 ? parseName(arguments[1]) : 0;
}
