int parse(const int *number) { return *number; }

int main(void) {
  const int zero = 0;
  return parse(&zero);
}
