#include "driver.h"

struct XML_ParserStruct *XML_ParserCreate(const char *);
int XML_Parse(struct XML_ParserStruct *, const char *, int, int);
void XML_ParserFree(struct XML_ParserStruct *);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct XML_ParserStruct *parser = XML_ParserCreate(NULL);
  XML_Parse(parser, (const char *)data, (int)size, 1);
  XML_ParserFree(parser);
  return 0;
}
