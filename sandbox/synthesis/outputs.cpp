#include "sandbox/synthesis/outputs.h"

#include "sandbox/loading/boot.h"
#include "sandbox/memory/heap.h"

namespace invivo::sandbox {
namespace {

/// Less is hardly a document, and more is slow to read.
constexpr std::size_t shortestOutput = 8;
constexpr std::size_t longestOutput = 1 << 14;

/// Empty unless the execution has made a block there that is still live.
std::string_view contentAt(Address start) {
  const auto block = heap.findNear(start);
  if (!block || block->isFreed || block->captured ||
      !block->range.contains(start) || !heap.isAllReadable())
    return {};
  return {pointerAt<char>(start),
          std::min<std::size_t>(block->range.end - start, longestOutput)};
}

} // namespace

std::vector<std::string>
collectOutputs(const synthesis::Drivers &drivers,
               const synthesis::Sequence &sequence,
               const synthesis::Transcript &transcript) {
  using Kind = synthesis::Argument::Kind;
  std::vector<std::string> outputs;
  const auto add = [&](std::string_view bytes) {
    if (bytes.size() >= shortestOutput && bytes.size() < longestOutput)
      outputs.emplace_back(bytes);
  };
  const auto addText = [&](Address start) {
    const std::string_view bytes = contentAt(start);
    add(bytes.substr(0, bytes.find('\0')));
  };
  for (const synthesis::MadeCall &call : transcript.calls) {
    const synthesis::Driver &driver =
        drivers.all[sequence.calls[call.position].driver];
    if (driver.returnsPointer() && driver.resultType == synthesis::none)
      addText(call.word);
    for (std::size_t i = 0; i < driver.arguments.size(); ++i) {
      const synthesis::Argument &argument = driver.arguments[i];
      const std::string_view bytes =
          contentAt(transcript.valuesOf(call, driver)[i].block.begin);
      if (argument.kind == Kind::Output)
        add(bytes.substr(0, bytes.find_last_not_of('\0') + 1));
      else if (argument.kind == Kind::Storage &&
               argument.type == synthesis::none &&
               bytes.size() == sizeof(Address))
        addText(*pointerAt<Address>(addressOf(&bytes.front())));
    }
  }
  for (const auto &[path, content] : collectWritings().files)
    add(content);
  return outputs;
}

} // namespace invivo::sandbox
