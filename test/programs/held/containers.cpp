#include "containers.h"
#include "word.h"

int takeString(const std::string &text) {
  return copyWord(text.data(), text.size());
}
int takeView(std::string_view text) {
  return copyWord(text.data(), text.size());
}
int takeSpan(std::span<const char> bytes) {
  return copyWord(bytes.data(), bytes.size());
}
int takeVector(const std::vector<char> &bytes) {
  return copyWord(bytes.data(), bytes.size());
}
int takeRange(std::vector<char>::const_iterator first,
              std::vector<char>::const_iterator last) {
  return first == last ? 0 : copyWord(&*first, last - first);
}
