// A style is made alone, so it suits any font. A glyph is of one font.
#include "handle.h"

struct Font {
  volatile int height;
};
struct Style {
  int *widths;
};
struct Glyph {
  int *widths;
};

struct Font *fontNew(void) { return calloc(1, sizeof(struct Font)); }

struct Style *styleNew(void) {
  struct Style *style = malloc(sizeof *style);
  style->widths = calloc(8, sizeof(int));
  return style;
}

struct Glyph *glyphOf(const struct Font *font) {
  struct Glyph *glyph = malloc(sizeof *glyph);
  glyph->widths = calloc(8 + font->height, sizeof(int));
  return glyph;
}

int styledArea(const struct Font *font, const struct Style *style,
               const uint8_t *data, size_t size) {
  const int at = size > 0 ? data[0] % (8 + PLANTED) : 0;
  return style->widths[at] * font->height; /* heap-buffer-overflow */
}

int glyphArea(const struct Font *font, const struct Glyph *glyph,
              const uint8_t *data, size_t size) {
  return glyph->widths[size > 0 ? data[0] % 9 : 0] * font->height;
}
