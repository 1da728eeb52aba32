#include <cstring>

struct Lexer {
  std::size_t total = 0;

  void operator()(const char *text) { total += std::strlen(text); }
  void feed(const char *text) { total += std::strlen(text); }
  void feed(const char *bytes, int size) { total += size > 0 ? bytes[0] : 0; }
};

int main() {
  Lexer lexer;
  lexer("one");
  lexer.feed("two");
  lexer.feed("three", 5);
}
