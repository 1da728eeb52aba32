#include "tools/engine/store/corpus.h"

#include "tools/protocol/worker_channel.h"
#include "typesys/support/sha1.h"

#include <cstdio>

namespace invivo {

Corpus::Corpus(Path givenFolder, Path staging)
    : folder(std::move(givenFolder)), staging(std::move(staging)) {
  for (const Path &file : listFiles(folder))
    present.insert(file.lexically_relative(folder));
}

Result<bool> Corpus::add(std::string_view input) {
  const std::string name = sha1Of(input);
  if (present.contains(name))
    return false;
  if (doomed.erase(name) == 0) {
    // No flush: hundreds of inputs can come in a second, and a power cut only
    // costs the last few.
    INVIVO_TRY(writeFile(staging, input, Readers::Default, Flush::No));
    // The folder can be a link to another disk.
    if (std::rename(staging.c_str(), (folder / name).c_str()) != 0)
      INVIVO_TRY(writeFile(folder / name, input, Readers::Default, Flush::No));
  }
  present.insert(name);
  return true;
}

void Corpus::remove(const std::string &name) {
  if (present.erase(name) > 0)
    doomed.insert(name);
  sweep();
}

void Corpus::prune(const Names &redundant) {
  constexpr std::size_t harmless = 64;
  std::vector<std::string> spare;
  std::ranges::set_intersection(redundant, present, std::back_inserter(spare));
  if (spare.size() > harmless && 2 * spare.size() > present.size())
    for (const std::string &name : spare)
      remove(name);
}

void Corpus::endReading() {
  --readers;
  sweep();
}

void Corpus::sweep() {
  std::error_code ignored;
  if (readers == 0)
    for (const std::string &name : std::exchange(doomed, {}))
      std::filesystem::remove(folder / name, ignored);
}

} // namespace invivo
