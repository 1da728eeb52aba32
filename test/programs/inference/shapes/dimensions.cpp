#include <span>
#include <vector>

extern "C" int parse(const std::vector<char> &pixels, std::size_t width,
                     std::span<char> out) {
  int sum = 0;
  for (std::size_t i = 0; i < width * width; ++i)
    sum += pixels[i];
  for (std::size_t i = 0; i < pixels.size(); ++i)
    out[i] = pixels[i];
  return sum;
}

int main() {
  std::vector<char> out(16);
  return parse(std::vector<char>(16), 4, out);
}
