#include "driver.h"

#include <setjmp.h>
#include <stdio.h>

#include <jpeglib.h>

enum { MostPixels = 1 << 16, MostScans = 50 };

static jmp_buf failure;

static void fail(j_common_ptr decoder) {
  (void)decoder;
  longjmp(failure, 1);
}

static void countWarning(j_common_ptr decoder, int level) {
  decoder->err->num_warnings += level < 0;
}

/* Each scan is another pass over the whole image. */
static void limitScans(j_common_ptr decoder) {
  if (((j_decompress_ptr)decoder)->input_scan_number > MostScans)
    fail(decoder);
}

static void decode(j_decompress_ptr decoder) {
  jpeg_read_header(decoder, TRUE);
  if ((uint64_t)decoder->image_width * decoder->image_height > MostPixels)
    fail((j_common_ptr)decoder);
  jpeg_start_decompress(decoder);
  JSAMPARRAY row = decoder->mem->alloc_sarray(
      (j_common_ptr)decoder, JPOOL_IMAGE,
      decoder->output_width * decoder->output_components, 1);
  while (decoder->output_scanline < decoder->output_height)
    jpeg_read_scanlines(decoder, row, 1);
  jpeg_finish_decompress(decoder);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static struct jpeg_decompress_struct decoder;
  struct jpeg_error_mgr errors;
  struct jpeg_progress_mgr progress = {.progress_monitor = limitScans};
  decoder.err = jpeg_std_error(&errors);
  errors.error_exit = fail;
  errors.emit_message = countWarning;
  jpeg_create_decompress(&decoder);
  decoder.progress = &progress;
  if (setjmp(failure) == 0) {
    jpeg_mem_src(&decoder, data, size);
    decode(&decoder);
    invivo_assume(errors.num_warnings == 0);
  } else {
    invivo_assume(0);
  }
  jpeg_destroy_decompress(&decoder);
  return 0;
}
