#include "driver.h"

struct ExifData *exif_data_new(void);
void exif_data_load_data(struct ExifData *, const unsigned char *, unsigned);
void exif_data_unref(struct ExifData *);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  struct ExifData *exif = exif_data_new();
  exif_data_load_data(exif, data, size);
  exif_data_unref(exif);
  return 0;
}
