#include "driver.h"

struct cJSON *cJSON_ParseWithLengthOpts(const char *, size_t, const char **,
                                        int);
void cJSON_Delete(struct cJSON *);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  cJSON_Delete(cJSON_ParseWithLengthOpts((const char *)data, size, NULL, 0));
  return 0;
}
