/* It looks like a string, but is a field of 16 bytes. */
static volatile int width = 16;

int parse(const char *name) {
  int sum = 0;
  for (int i = 0; i < width; ++i)
    sum += name[i];
  return sum;
}

int main(void) {
  const char name[16] = "short";
  return parse(name) == 0;
}
