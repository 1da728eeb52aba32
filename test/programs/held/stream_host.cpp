#include <sstream>

int countWords(std::istream &in);

int main() {
#ifdef WRITTEN
  std::stringstream in;
  in << "hello" << ' ' << "there";
#else
  std::istringstream in("hello there");
#endif
  return countWords(in) - 1;
}
