/* It also formats every value, the maker note's too. */
#include "driver.h"

struct ExifContent;
struct ExifEntry;
struct ExifData *exif_data_new_from_data(const unsigned char *, unsigned);
void exif_data_foreach_content(struct ExifData *,
                               void (*)(struct ExifContent *, void *), void *);
void exif_content_foreach_entry(struct ExifContent *,
                                void (*)(struct ExifEntry *, void *), void *);
const char *exif_entry_get_value(struct ExifEntry *, char *, unsigned);
struct ExifMnoteData *exif_data_get_mnote_data(struct ExifData *);
unsigned exif_mnote_data_count(struct ExifMnoteData *);
const char *exif_mnote_data_get_name(struct ExifMnoteData *, unsigned);
char *exif_mnote_data_get_value(struct ExifMnoteData *, unsigned, char *,
                                unsigned);
void exif_data_unref(struct ExifData *);

enum { room = 2000 };

static void formatEntry(struct ExifEntry *entry, void *text) {
  exif_entry_get_value(entry, text, room);
}

static void formatContent(struct ExifContent *content, void *text) {
  exif_content_foreach_entry(content, formatEntry, text);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  char text[room];
  struct ExifData *exif = exif_data_new_from_data(data, size);
  exif_data_foreach_content(exif, formatContent, text);
  struct ExifMnoteData *note = exif_data_get_mnote_data(exif);
  for (unsigned i = 0; i < exif_mnote_data_count(note); ++i) {
    exif_mnote_data_get_name(note, i);
    exif_mnote_data_get_value(note, i, text, room);
  }
  exif_data_unref(exif);
  return 0;
}
