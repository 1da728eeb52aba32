#include <cstring>

namespace codec {

struct Reader {
  std::size_t total = 0;
  void feed(const char *text) { total += std::strlen(text); }
  void feed(const char *data, std::size_t size) {
    total += size > 0 && data[0] == 'b' ? size : 0;
  }
};

} // namespace codec

int main() {
  codec::Reader reader;
  reader.feed("text");
  reader.feed("bytes", 5);
  return reader.total == 9 ? 0 : 1;
}
