/* libexif PHOTO CAPACITY: formats each value of the maker note. */
#include <stdlib.h>

struct ExifData *exif_data_new_from_file(const char *);
struct ExifMnoteData *exif_data_get_mnote_data(struct ExifData *);
unsigned exif_mnote_data_count(struct ExifMnoteData *);
char *exif_mnote_data_get_value(struct ExifMnoteData *, unsigned, char *,
                                unsigned);

int main(int argc, char **argv) {
  const unsigned room = strtoul(argv[argc - 1], NULL, 10);
  struct ExifMnoteData *note =
      exif_data_get_mnote_data(exif_data_new_from_file(argv[1]));
  /* At the end of a larger block, as the sanitizer gives an empty one a byte.
   */
  char *block = malloc(8 + room);
  for (unsigned i = 0; i < exif_mnote_data_count(note); ++i)
    exif_mnote_data_get_value(note, i, block + 8, room);
  free(block);
  return 0;
}
