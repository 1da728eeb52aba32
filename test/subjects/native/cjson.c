/* cjson FILE: parses a finding's saved argument. */
#include "saved.h"

struct cJSON *cJSON_ParseWithLengthOpts(const char *, size_t, const char **,
                                        int);

int main(int argc, char **argv) {
  size_t size = 0;
  const char *value = readSaved(argv[argc - 1], &size);
  return cJSON_ParseWithLengthOpts(value, size, NULL, 0) == NULL;
}
