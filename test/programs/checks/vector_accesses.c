/* As library_calls.c, for the processor's own ways to load and store. */
#include "program.h"

#include <immintrin.h>
#include <stdlib.h>

#define CASE(name, bytes, work)                                                \
  static __attribute__((noinline, target("avx2"))) void name(void) {           \
    void *block = calloc((bytes) - PLANTED, 1);                                \
    const __m128i three = _mm_setr_epi32(-1, -1, -1, zero);                    \
    __m128i value = three;                                                     \
    work;                                                                      \
    sink = _mm_cvtsi128_si32(value);                                           \
    free(block);                                                               \
  }

static volatile int zero;
static volatile int sink;

CASE(byLddqu, 16, value = _mm_lddqu_si128(block))
CASE(byMaskedLoad, 12, value = _mm_maskload_epi32(block, three))
CASE(byMaskedStore, 12, _mm_maskstore_epi32(block, three, value))
CASE(byMaskedMove, 12, _mm_maskmoveu_si128(value, three, block))
CASE(byGather, 40,
     value = _mm_mask_i32gather_epi32(value, (const int *)block,
                                      _mm_setr_epi32(0, 9, 1, 99), three, 4))

int target(const char *data, size_t size) {
  static void (*const cases[])(void) = {byLddqu, byMaskedLoad, byMaskedStore,
                                        byMaskedMove, byGather};
  const size_t choice = size > 0 ? (size_t)data[0] - 'A' : size - 1;
  if (choice < sizeof cases / sizeof *cases)
    cases[choice]();
  return 0;
}
