/* The count is of pixels, not of bytes. */
int parse(const unsigned char *pixels, int count) {
  int sum = 0;
  for (int i = 0; i < 4 * count; ++i)
    sum += pixels[i];
  return sum;
}

int main(void) {
  const unsigned char pixels[16] = {0};
  return parse(pixels, 4);
}
