#include "typesys/inputs/mutator.h"
#include "typesys/inputs/command_line.h"

#include <algorithm>
#include <array>
#include <bit>

namespace invivo {
namespace {

std::span<std::uint8_t> bytesOf(std::string &text) {
  return {reinterpret_cast<std::uint8_t *>(text.data()), text.size()};
}

/// Numbers have few values worth trying, so together they get a small share.
std::vector<double> weightsOf(const Layout &layout, double commandShare) {
  const auto numbers = static_cast<double>(
      layout.size() - std::ranges::count_if(layout, &Field::hasContent));
  std::vector<double> weights;
  for (const Field &field : layout)
    weights.push_back(!field.hasContent() ? 1 / std::max(numbers, 2.0)
                      : field.kind == Field::Kind::CommandLine
                          ? 2 * commandShare
                      : weights.empty() ? 8
                                        : 2);
  return weights;
}

} // namespace

// NOLINTNEXTLINE(bugprone-random-generator-seed): each mutation seeds it.
Mutator::Mutator(const Layout &layout, const std::vector<std::string> &captured,
                 ByteMutator mutateBytes, double commandShare)
    : layout(layout), captured(captured), mutateBytes(mutateBytes) {
  const std::vector<double> weights = weightsOf(layout, commandShare);
  chooseField = {weights.begin(), weights.end()};
  for (std::size_t i = 0; i < layout.size(); ++i)
    if (layout[i].kind == Field::Kind::Dialogue)
      capturedDialogue = decodeDialogue(captured[i]);
}

std::size_t Mutator::mutateContent(std::size_t index,
                                   std::span<std::uint8_t> buffer,
                                   std::size_t size) {
  return layout[index].kind == Field::Kind::Dialogue
             ? mutateDialogue(index, buffer, size)
             : mutateBytesOf(index, buffer, size);
}

std::size_t Mutator::mutateDialogue(std::size_t index,
                                    std::span<std::uint8_t> buffer,
                                    std::size_t size) {
  constexpr unsigned periodOfOrder = 6;
  char *const start = reinterpret_cast<char *>(buffer.data());
  const std::string before(start, size);
  Dialogue steps = decodeDialogue(before);
  const std::size_t chosen = chooseMessage(steps, random());
  if (chosen == steps.size() || random() % periodOfOrder == 0)
    return rearrangeDialogue(std::move(steps), capturedDialogue, random)
        .copy(start, buffer.size());
  std::string_view &message = steps[chosen].bytes;
  const auto room = buffer.first(buffer.size() - size + message.size());
  message = {start,
             mutateBytesOf(index, room, message.copy(start, room.size()))};
  return encodeDialogue(steps).copy(start, buffer.size());
}

/// Short inputs run faster, so most changes may add only a few bytes. The rest
/// may add any number, which is what overflows a buffer.
std::size_t Mutator::mutateBytesOf(std::size_t index,
                                   std::span<std::uint8_t> buffer,
                                   std::size_t size) {
  const Field &field = layout[index];
  Wide room =
      std::min<Wide>(buffer.size(), field.domain.most * field.elementSize);
  constexpr unsigned leapPeriod = 64;
  constexpr std::size_t step = 8;
  if (random() % leapPeriod != 0)
    room = std::min<Wide>(room, std::max(size + step, captured[index].size()));
  const auto limit = static_cast<std::size_t>(room);
  return limit == 0 ? 0
                    : mutateBytes(buffer.data(), std::min(size, limit), limit);
}

void Mutator::mutateNumber(const Field &field, std::string &bytes) {
  const Domain &domain = field.domain;
  const NumberFormat format = field.format();
  std::uint64_t raw = decodeNumber(field, bytes);
  if (field.kind == Field::Kind::Schedule) {
    // The usual order is the quickest, so data mostly gets that.
    raw = raw != 0 && random() % 2 == 0 ? 0 : random();
  } else if (!domain.choices.empty()) {
    raw = domain.choices[random() % domain.choices.size()];
  } else if (~domain.changingBits != 0) {
    std::uint64_t bits = domain.changingBits;
    for (auto skipped = random() % std::max(std::popcount(bits), 1);
         skipped > 0; --skipped)
      bits &= bits - 1;
    raw ^= bits & -bits;
  } else if (random() % 3 == 0) {
    // This knows the values that the code compares with.
    bytes.resize(format.bytes());
    bytes.resize(
        mutateBytes(bytesOf(bytes).data(), bytes.size(), bytes.size()));
    raw = decodeNumber(field, bytes);
  } else {
    const Wide now =
        std::clamp(format.numberOf(raw), domain.least, domain.most);
    const Wide small = random() % 33;
    const std::array tries = {
        domain.least,
        domain.most,
        now + 1,
        now - 1,
        now / 2,
        now + small - 16,
        format.isFloat ? format.fromReal(static_cast<double>(small - 16) / 4)
                       : small,
        domain.least + random() % (domain.most - domain.least + 1)};
    raw = format.rawOf(std::clamp(tries.at(random() % tries.size()),
                                  domain.least, domain.most));
  }
  bytes = encodeNumber(field, raw);
}

std::size_t Mutator::mutate(std::span<std::uint8_t> buffer, std::size_t size,
                            unsigned seed) {
  random.seed(seed);
  if (layout.size() == 1 && layout.front().hasContent() &&
      layout.front().kind != Field::Kind::CommandLine)
    return mutateContent(0, buffer, size);

  // The captured data may be far longer than the input, so it is only copied
  // where that has none.
  fields.resize(captured.size());
  std::size_t given = 0;
  splitInput(
      layout.size(), {reinterpret_cast<char *>(buffer.data()), size}, captured,
      [&](std::size_t /*index*/, auto bytes) { fields[given++] = bytes; });
  for (; given < fields.size(); ++given)
    fields[given] = captured[given];
  const std::size_t index = chooseField(random);
  std::string &bytes = fields[index];
  if (const Field &chosen = layout[index];
      chosen.kind == Field::Kind::CommandLine) {
    if (std::string changed = mutateCommandLine(
            chosen, bytes.substr(0, bytes.find(fieldSeparator)), random,
            mutateBytes);
        changed.size() <= chosen.domain.most)
      bytes = std::move(changed);
  } else if (chosen.hasContent()) {
    std::size_t others = fieldSeparator.size() * (fields.size() - 1);
    for (const std::string &field : fields)
      others += &field == &bytes ? 0 : field.size();
    // The first field can do without the others, which then are as captured.
    const auto room = others < buffer.size()
                          ? buffer.first(buffer.size() - others)
                          : buffer.first(index == 0 ? buffer.size() : 0);
    char *scratch = reinterpret_cast<char *>(room.data());
    bytes.assign(scratch,
                 mutateContent(index, room, bytes.copy(scratch, room.size())));
    // Crossing over with another input can bring its separators along.
    bytes.resize(std::min(bytes.size(), bytes.find(fieldSeparator)));
  } else {
    mutateNumber(layout[index], bytes);
  }
  const std::string input = encodeInput(layout, fields, captured);
  return (input.size() <= buffer.size() ? input : fields.front())
      .copy(reinterpret_cast<char *>(buffer.data()), buffer.size());
}

} // namespace invivo
