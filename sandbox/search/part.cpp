#include "sandbox/search/part.h"

#include "typesys/inputs/dialogue.h"

namespace invivo::search {
namespace {

std::size_t weightOf(std::string_view bytes) {
  return 1 + std::bit_width(bytes.size()) * std::bit_width(bytes.size());
}

std::size_t roomFor(std::string_view bytes, std::string_view input,
                    std::size_t maxLength) {
  return bytes.size() + maxLength - std::min(maxLength, input.size());
}

} // namespace

bool holdsData(const Field &field) {
  return field.hasContent() && field.kind != Field::Kind::CommandLine;
}

std::optional<Part> pickField(const Layout &layout,
                              const std::vector<std::string> &captured,
                              std::string_view input, std::size_t maxLength,
                              Dice &dice) {
  std::string_view chosen;
  const Field *field = nullptr;
  std::size_t total = 0;
  splitInput(layout.size(), input, captured,
             [&](std::size_t i, std::string_view bytes) {
               if (!holdsData(layout[i]))
                 return;
               // As in Mutator, the first has most of the work.
               const std::size_t weight = weightOf(bytes) * (i == 0 ? 4 : 1);
               total += weight;
               if (dice.below(total) < weight)
                 std::tie(chosen, field) = std::pair(bytes, &layout[i]);
             });
  if (!field)
    return std::nullopt;
  if (field->kind == Field::Kind::Dialogue) {
    const Dialogue steps = decodeDialogue(chosen);
    const std::size_t message = chooseMessage(steps, dice.below(1 << 16));
    if (message == steps.size())
      return std::nullopt;
    chosen = steps[message].bytes;
  }
  const std::size_t start = chosen.data() - input.data();
  return Part{std::string(chosen),
              static_cast<std::size_t>(std::max<Wide>(
                  chosen.size(),
                  std::min<Wide>(roomFor(chosen, input, maxLength),
                                 field->domain.most * field->elementSize))),
              [before = std::string(input.substr(0, start)),
               after = std::string(input.substr(start + chosen.size())),
               hasOthers = layout.size() > 1](std::string_view bytes) {
                // Another input's bytes can bring its separators along.
                if (hasOthers)
                  bytes = bytes.substr(0, bytes.find(fieldSeparator));
                return std::string(before).append(bytes).append(after);
              }};
}

std::optional<Part> pickArgument(const synthesis::Drivers &drivers,
                                 const synthesis::SequenceCodec &codec,
                                 std::string_view input, std::size_t maxLength,
                                 Dice &dice) {
  synthesis::Sequence sequence = codec.decode(input);
  std::pair<std::size_t, std::size_t> chosen;
  std::size_t total = 0;
  for (std::size_t call = 0; call < sequence.calls.size(); ++call) {
    const auto &[driver, values, failing] = sequence.calls[call];
    for (std::size_t i = 0; i < values.size(); ++i) {
      const synthesis::Argument &argument = drivers.all[driver].arguments[i];
      if (!argument.hasContent() || isNull(argument, values[i]))
        continue;
      total += weightOf(values[i].bytes);
      if (dice.below(total) < weightOf(values[i].bytes))
        chosen = {call, i};
    }
  }
  if (total == 0)
    return std::nullopt;
  const std::string own =
      sequence.calls[chosen.first].values[chosen.second].bytes;
  return Part{own, roomFor(own, input, maxLength),
              [&codec, chosen,
               sequence = std::move(sequence)](std::string_view bytes) mutable {
                sequence.calls[chosen.first].values[chosen.second].bytes =
                    bytes;
                return codec.encode(sequence);
              }};
}

bool isText(std::string_view bytes) {
  const auto others = std::ranges::count_if(bytes, [](unsigned char letter) {
    return letter > '~' || (letter < ' ' && (letter < '\t' || letter > '\r'));
  });
  return static_cast<std::size_t>(others) <= bytes.size() / 4;
}

} // namespace invivo::search
