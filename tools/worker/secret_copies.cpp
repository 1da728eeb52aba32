// The copies that a host has made of its environment's values.
#include "tools/worker/environment_watch.h"

#include "tools/triage/judge/verdict.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::worker {
namespace {

struct Copies {
  std::vector<AddressRange> inMemory;
  /// Within Sandbox::fileContents.
  std::vector<std::span<char>> inFiles;
  bool isInInput = false;
};

/// Pages of zeros are not saved, and a reservation can be vast.
template <class Visit>
void forEachRun(const Session &session, const Mapping &mapping, Visit visit) {
  const std::vector<SavedPage> &pages = mapping.pages;
  for (std::size_t first = 0, end = 0; first < pages.size(); first = end) {
    for (end = first + 1;
         end < pages.size() &&
         pages[end].address == pages[end - 1].address + pageSize;)
      ++end;
    visit(pages[first].address,
          session.image.read(
              session.snapshot,
              {pages[first].address, pages[end - 1].address + pageSize}));
  }
}

std::map<std::string, Copies>
findCopies(Session &session, const std::vector<EnvironmentEntry> &entries,
           const std::vector<std::string> &inputs) {
  SecretFinder secrets(session.image, session.snapshot);
  const auto isConstant = [&](const Mapping &mapping) {
    return !(mapping.protection & PROT_WRITE) &&
           session.sandbox.nativeSymbols().moduleAt(mapping.range.begin);
  };
  for (const Mapping &mapping : session.snapshot.mappings)
    if (isConstant(mapping))
      forEachRun(session, mapping, [&](Address, const std::string &bytes) {
        secrets.makePublic(bytes);
      });
  std::map<std::string, Copies> copies;
  for (const Mapping &mapping : session.snapshot.mappings)
    if (!isConstant(mapping))
      forEachRun(session, mapping,
                 [&](Address start, const std::string &bytes) {
                   for (const auto &[offset, size, name] : secrets.find(bytes))
                     if (!AddressRange{entries.front().entry.begin,
                                       entries.back().entry.end}
                              .contains(start + offset))
                       copies[name].inMemory.push_back(
                           {start + offset, start + offset + size});
                 });
  for (std::string &content : session.sandbox.fileContents)
    for (const auto &[offset, size, name] : secrets.find(content))
      copies[name].inFiles.emplace_back(&content[offset], size);
  for (const std::string &input : inputs)
    for (const SecretFinder::Copy &copy : secrets.find(input))
      copies[copy.name].isInInput = true;
  return copies;
}

/// The ways that the unchanged call and the inputs take, and how they end.
std::string observe(Session &session, const std::vector<std::string> &inputs) {
  std::string outcome;
  session.clearCounters();
  session.runUnchanged();
  outcome += describeEnding(session);
  for (const std::string &input : inputs) {
    session.run(input);
    outcome += describeEnding(session);
  }
  for (const AddressRange counters : session.feedback.counters())
    outcome.append(pointerAt<char>(counters.begin), counters.size());
  return outcome;
}

/// Read-only memory cannot be changed for a trial, so a copy there is
/// overwritten in the export untried.
void overwrite(Session &session, AddressRange range) {
  if (!(session.snapshot.mappingAt(range.begin)->protection & PROT_WRITE))
    return;
  for (Address at = range.begin; at < range.end; ++at) {
    const Address word = alignDown(at, sizeof(Address));
    std::uint64_t &bytes =
        session.sandbox.replacedWords
            .try_emplace(word, session.image.readWord(session.snapshot, word))
            .first->second;
    pointerAt<char>(addressOf(&bytes))[at - word] = ExportTask::filler;
  }
}

} // namespace

void overwriteSecretCopies(Session &session,
                           const std::vector<EnvironmentEntry> &entries,
                           const Paths &seedFiles, ExportTask::Answer &answer) {
  std::vector<std::string> inputs = {session.seed()};
  for (const Path &file : seedFiles)
    inputs.push_back(readFile(file, maxInputSize).value_or(""));
  const std::string before = observe(session, inputs);
  for (const auto &[name, copies] : findCopies(session, entries, inputs)) {
    if (std::ranges::count(answer.readVariables, name) > 0)
      continue;
    const auto words = session.sandbox.replacedWords;
    std::vector<std::string> parts;
    for (const AddressRange range : copies.inMemory)
      overwrite(session, range);
    for (const std::span<char> part : copies.inFiles) {
      parts.emplace_back(part.begin(), part.end());
      std::ranges::fill(part, ExportTask::filler);
    }
    if (!copies.isInInput && observe(session, inputs) == before) {
      std::ranges::copy(copies.inMemory,
                        std::back_inserter(answer.overwritten));
      answer.overwrittenTexts.insert(parts.begin(), parts.end());
      continue;
    }
    answer.readVariables.push_back(name);
    session.sandbox.replacedWords = words;
    for (std::size_t i = 0; i < parts.size(); ++i)
      std::ranges::copy(parts[i], copies.inFiles[i].begin());
  }
}

} // namespace invivo::worker
