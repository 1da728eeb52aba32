// Tells from some neighbouring words which stretch of memory they describe.
#pragma once

#include "typesys/inference/held_data.h"

namespace invivo {

struct Neighbour {
  enum class Sort : std::uint8_t { Unknown, Pointer, Number };
  Place place;
  Sort sort = Sort::Unknown;
  std::uint64_t elementSize = 1;
};

/// Memory that does is mostly state, and not data.
bool holdsAddress(AddressRange span, const CapturedCall &call);

/// Each way in which a pointer among them has its end, its length, or if
/// `takesText` a terminator. The fields have no names yet.
Layout findSpans(const std::vector<Neighbour> &words, const CapturedCall &call,
                 const Owners &owners, bool takesText);

/// What is in the buffer of the C++ stream, or else of the stream buffer, that
/// `pointer` leads to. It need not lead to either.
Layout findStreamSpans(const Place &pointer, const CapturedCall &call);

} // namespace invivo
