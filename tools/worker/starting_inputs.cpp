#include "tools/worker/starting_inputs.h"

#include "tools/worker/tasks.h"

#include <bit>

namespace invivo::worker {
namespace {

/// As libFuzzer has them: 1, 2, 3, and from 4, 8, 16, 32 and 128.
std::uint8_t rangeOf(std::uint8_t count) {
  if (count < 4)
    return 1 << (count - 1);
  return count < 128 ? 1 << std::min<int>(std::bit_width(count), 6) : 128;
}

} // namespace

StartingInputs::StartingInputs(const Path &corpus) {
  for (const Path &file : listInputs(corpus))
    inCorpus.insert(file.filename());
}

bool StartingInputs::add(std::string_view input,
                         const std::vector<AddressRange> &counters) {
  // libFuzzer's own first input, which is in no corpus.
  if (input.empty())
    return true;
  bool isUseful = false;
  std::size_t first = 0;
  for (const AddressRange range : counters) {
    seen.resize(std::max(seen.size(), first + range.size()));
    const std::uint8_t *counts = pointerAt(range.begin);
    for (std::size_t i = 0; i < range.size(); ++i)
      if (counts[i] != 0 && (seen[first + i] & rangeOf(counts[i])) == 0) {
        seen[first + i] |= rangeOf(counts[i]);
        isUseful = true;
      }
    first += range.size();
  }
  const std::string name = sha1Of(input);
  if (isUseful && !inCorpus.contains(name))
    send({.kind = Reply::Kind::CorpusChanged,
          .message = name,
          .input = std::string(input)});
  // Two folders can hold the same input.
  if (!useful.contains(name))
    (isUseful ? useful : redundant).insert(name);
  return isUseful;
}

} // namespace invivo::worker
