#include "typesys/types/place.h"

#include <bit>
#include <cstring>
#include <limits>

namespace invivo {
namespace {

using Bits = unsigned __int128;

constexpr Wide bit(unsigned position) { return Wide{1} << position; }

} // namespace

Wide NumberFormat::numberOf(std::uint64_t raw) const {
  const Wide value = raw & (bit(bits) - 1);
  if (!(isSigned || isFloat) || value < bit(bits - 1))
    return value;
  return isFloat ? bit(bits - 1) - value : value - bit(bits);
}

std::uint64_t NumberFormat::rawOf(Wide number) const {
  return isFloat && number < 0 ? bit(bits - 1) - number : number;
}

Wide NumberFormat::least() const {
  return isFloat ? -most() : isSigned ? -bit(bits - 1) : 0;
}

Wide NumberFormat::most() const {
  return isFloat ? fromReal(std::numeric_limits<double>::infinity())
                 : bit(isSigned ? bits - 1 : bits) - 1;
}

double NumberFormat::toReal(Wide number) const {
  return bits == 32
             ? std::bit_cast<float>(static_cast<std::uint32_t>(rawOf(number)))
             : std::bit_cast<double>(rawOf(number));
}

Wide NumberFormat::fromReal(double real) const {
  return numberOf(bits == 32
                      ? std::bit_cast<std::uint32_t>(static_cast<float>(real))
                      : std::bit_cast<std::uint64_t>(real));
}

Place Place::wordAt(std::uint64_t offset) const {
  Place word{.root = root, .offsets = offsets, .fillsWord = false};
  word.offsets.push_back(offset);
  return word;
}

Wide Place::load(const void *bytes) const {
  Bits all = 0;
  std::memcpy(&all, bytes, span());
  return format.numberOf(all >> shift);
}

void Place::store(void *bytes, std::uint64_t raw) const {
  Bits all = 0;
  std::memcpy(&all, bytes, span());
  const Bits mask = static_cast<Bits>(bit(fillsWord ? 64 : format.bits) - 1)
                    << shift;
  all = (all & ~mask) | ((Bits{raw} << shift) & mask);
  std::memcpy(bytes, &all, span());
}

} // namespace invivo
