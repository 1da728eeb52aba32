#include "tools/worker/fuzzing/starting_inputs.h"

#include "tools/triage/judge/verdict.h"
#include "typesys/support/sha1.h"

namespace invivo::worker {

StartingInputs::StartingInputs(const Path &corpus,
                               const std::vector<AddressRange> &counters)
    : novelty(counters) {
  for (const Path &file : listFiles(corpus))
    inCorpus.insert(file.filename());
}

bool StartingInputs::add(std::string_view input) {
  // libFuzzer's own first input, which is in no corpus.
  if (input.empty())
    return true;
  const bool isUseful = novelty.note();
  const std::string name = sha1Of(input);
  if (isUseful && !inCorpus.contains(name))
    send(CorpusChange{name, std::string(input)});
  // Two folders can hold the same input.
  if (!useful.contains(name))
    (isUseful ? useful : redundant).insert(name);
  return isUseful;
}

} // namespace invivo::worker
