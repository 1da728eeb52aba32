#include <sstream>

int countKeys(std::istream &in);
int pullAll(int (*readByte)());
int takeInput();
int parseName(const char *name);

int main(int count, char **arguments) {
  std::istringstream in("name=value");
  countKeys(in);
  pullAll([] { return 1; });
  takeInput();
  return count > 1 ? parseName(arguments[1]) : 0;
}
