// A bit for each byte, in bitmaps that are made for a megabyte at a time.
#include "capture/runtime/manual_poison.h"

#include "capture/objects/file_table.h"
#include "capture/runtime/spin_lock.h"

#include <sys/mman.h>

#include <algorithm>
#include <bit>

namespace invivo::runtime {
namespace {

constexpr std::uint64_t bitsPerWord = 64;

struct Bitmap {
  Address start;
  Bitmap *next;
  std::array<std::uint64_t, megabyte / bitsPerWord> words;
};

constinit std::array<Bitmap *, 256> buckets{};
constinit bool isInUse = false;

/// Null where there is none and none is to be made, or no memory for it.
Bitmap *bitmapAt(Address start, bool creates) {
  Bitmap *&first = buckets[start / megabyte % buckets.size()];
  for (Bitmap *bitmap = first; bitmap; bitmap = bitmap->next)
    if (bitmap->start == start)
      return bitmap;
  const long made =
      creates ? rawSyscall(SYS_mmap, 0, sizeof(Bitmap), PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)
              : -1;
  if (made < 0)
    return nullptr;
  auto *bitmap = pointerAt<Bitmap>(made);
  bitmap->start = start;
  bitmap->next = first;
  isInUse = true;
  return first = bitmap;
}

Address apply(PoisonRequest request, AddressRange range) {
  for (Address at = range.begin; at < range.end;) {
    const Address start = alignDown(at, megabyte);
    const Address end = std::min(start + megabyte, range.end);
    Bitmap *bitmap = bitmapAt(start, request == PoisonRequest::Poison);
    for (; bitmap && at < end; at = alignUp(at + 1, bitsPerWord)) {
      const Address base = alignDown(at, bitsPerWord);
      const std::uint64_t count = std::min(end, base + bitsPerWord) - at;
      const std::uint64_t mask = ~0ULL >> (bitsPerWord - count) << (at - base);
      std::uint64_t &word = bitmap->words[(at - start) / bitsPerWord];
      if (request == PoisonRequest::Poison)
        word |= mask;
      else if (request == PoisonRequest::Unpoison)
        word &= ~mask;
      else if (word & mask)
        return base + std::countr_zero(word & mask);
    }
    at = end;
  }
  return 0;
}

} // namespace

extern "C" [[gnu::visibility("default")]] Address
takePoisonRequest(PoisonRequest request, Address start,
                  std::size_t size) asm(INVIVO_POISON_SYMBOL);

Address takePoisonRequest(PoisonRequest request, Address start,
                          std::size_t size) {
  const StateGuard guard;
  return apply(request, {start, start + size});
}

void forgetPoison(AddressRange range) {
  if (isInUse)
    apply(PoisonRequest::Unpoison, range);
}

void walkPoison(void (*visit)(const protocol::HeapEntry &, void *),
                void *context) {
  for (const Bitmap *bitmap : buckets)
    for (; bitmap; bitmap = bitmap->next) {
      std::uint64_t length = 0;
      for (std::uint64_t i = 0; i <= megabyte; ++i) {
        if (i < megabyte &&
            (bitmap->words[i / bitsPerWord] >> (i % bitsPerWord) & 1)) {
          ++length;
        } else if (length > 0) {
          visit({protocol::HeapEntry::Kind::Poisoned,
                 {.address = bitmap->start + i - length, .size = length}},
                context);
          length = 0;
        }
      }
    }
}

} // namespace invivo::runtime
