#pragma once

struct Decoder {
  void (*complain)(void);
  void *context;
  double scale;
};

extern char setting[];

int decoderOpen(struct Decoder *decoder);
int decoderFeed(struct Decoder *decoder, const char *text);
