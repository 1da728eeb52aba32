#include "driver.h"

/* png_image, which libpng documents as fixed. */
struct Image {
  void *opaque;
  uint32_t version, width, height, format, flags, colours, status;
  char message[64];
};

int png_image_begin_read_from_memory(struct Image *, const void *, size_t);
int png_image_finish_read(struct Image *, const void *, void *, int32_t,
                          void *);
void png_image_free(struct Image *);

enum { Rgba = 3, MostPixels = 1 << 14 };

/* libpng allocates and clears as much as a chunk claims to hold, up to 2 GB.
 * That would be all that any fuzzer measured. */
static int claimsTooMuch(const uint8_t *data, size_t size) {
  size_t length = 0;
  for (size_t at = 8; at + 4 <= size; at += length + 12) {
    length = (size_t)data[at + 2] << 8 | data[at + 3];
    if (data[at] != 0 || data[at + 1] != 0)
      return 1;
  }
  return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static uint32_t pixels[MostPixels];
  struct Image image = {.version = 1};
  int isValid = 0;
  if (!claimsTooMuch(data, size) &&
      png_image_begin_read_from_memory(&image, data, size) &&
      (uint64_t)image.width * image.height <= MostPixels) {
    image.format = Rgba;
    isValid = png_image_finish_read(&image, NULL, pixels, 0, NULL);
  }
  invivo_assume(isValid);
  png_image_free(&image);
  return 0;
}
