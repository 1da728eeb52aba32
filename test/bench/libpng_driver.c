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

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static uint32_t pixels[MostPixels];
  struct Image image = {.version = 1};
  if (png_image_begin_read_from_memory(&image, data, size) &&
      (uint64_t)image.width * image.height <= MostPixels) {
    image.format = Rgba;
    png_image_finish_read(&image, NULL, pixels, 0, NULL);
  }
  png_image_free(&image);
  return 0;
}
