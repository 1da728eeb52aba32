/* It looks like a string, but is a field of 16 bytes. */
int parse(const char *name) {
  int sum = 0;
  for (int i = 0; i < 16; ++i)
    sum += name[i];
  return sum;
}

int main(void) {
  const char name[16] = "short";
  return parse(name) == 0;
}
