/* libexif PHOTO INDEX CAPACITY: formats one value of the maker note. */
#include <stdlib.h>

struct ExifData *exif_data_new_from_file(const char *);
struct ExifMnoteData *exif_data_get_mnote_data(struct ExifData *);
char *exif_mnote_data_get_value(struct ExifMnoteData *, unsigned, char *,
                                unsigned);

int main(int argc, char **argv) {
  const unsigned room = strtoul(argv[argc - 1], NULL, 10);
  struct ExifMnoteData *note =
      exif_data_get_mnote_data(exif_data_new_from_file(argv[1]));
  /* The sanitizer would give an empty block a byte. */
  char *block = malloc(8 + room);
  exif_mnote_data_get_value(note, strtoul(argv[2], NULL, 10), block + 8, room);
  free(block);
  return 0;
}
