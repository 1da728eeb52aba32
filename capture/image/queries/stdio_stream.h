// glibc's FILE, whose layout is part of its binary interface.
#pragma once

#include "typesys/support/address.h"

#include <cstdio>
#include <optional>

namespace invivo {

inline constexpr const char *standardInputSymbol = "_IO_2_1_stdin_";

/// ungetc has put it in a buffer of its own; the main one's pointers are saved.
inline constexpr int streamInBackup = 0x100;

/// What a stream has taken from its descriptor but not yet given out.
struct UnreadInput {
  int descriptor = -1;
  /// Comes first.
  AddressRange pushedBack;
  AddressRange buffered;
};

/// Nothing unless it reads bytes from a descriptor.
inline std::optional<UnreadInput> unreadInputOf(const FILE &stream) {
  constexpr unsigned mark = 0xfbad'0000;
  constexpr unsigned noReads = 0x4;
  constexpr unsigned isWriting = 0x800;
  if ((stream._flags & (0xffff'0000 | noReads | isWriting)) != mark ||
      stream._fileno < 0 || stream._mode > 0)
    return std::nullopt;
  const AddressRange current = {addressOf(stream._IO_read_ptr),
                                addressOf(stream._IO_read_end)};
  if (!(stream._flags & streamInBackup))
    return UnreadInput{stream._fileno, {}, current};
  return UnreadInput{
      stream._fileno,
      current,
      {addressOf(stream._IO_save_base), addressOf(stream._IO_save_end)}};
}

} // namespace invivo
