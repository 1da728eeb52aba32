int startUp(int isInteractive);
int parseName(const char *name);

int main(int count, char **arguments) {
  startUp(count > 2);
  return parseName(arguments[1]);
}
