/* Ordinary use, which builds elements beyond the size. None is a fault. */
#include "program.h"

#include <algorithm>
#include <deque>
#include <iterator>
#include <sstream>
#include <string>
#include <vector>

namespace {
struct Token {
  Token(const std::vector<Token> &all, char letter)
      : position(all.size()), text(3, letter) {}
  size_t position;
  std::string text;
};
} // namespace

int target(const char *data, size_t size) {
  std::vector<Token> tokens;
  std::vector<char> letters;
  std::deque<int> queue;
  std::string all;
  tokens.reserve(size);
  letters.reserve(2 * size + 1);
  const char *start = letters.data();
  for (size_t i = 0; i < size; ++i) {
    tokens.emplace_back(tokens, data[i]);
    std::copy_n(data, 1, std::back_inserter(letters));
    letters.insert(letters.begin(), letters.back());
    queue.push_front(data[i]);
    queue.push_back(queue.front());
    all = all.c_str() + tokens.back().text;
  }
  std::istringstream stream(all);
  std::string word;
  while (stream >> word)
    all[0] = word.c_str()[word.size()];
  std::sort(queue.begin(), queue.end());
  std::vector<char> other = std::move(letters);
  return size > 0 && other.data() == start ? start[size] : 0;
}
