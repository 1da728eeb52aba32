struct Document *openDocument(const char *path);
int readEntry(struct Document *document);
void closeDocument(struct Document *document);

int main(int count, char **arguments) {
  struct Document *document = openDocument(arguments[count - 1]);
  while (readEntry(document)) {
  }
  closeDocument(document);
  return 0;
}
