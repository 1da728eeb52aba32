#include "tools/worker/environment_watch.h"

#include "sandbox/memory/shadow.h"

#include <sys/mman.h>

#include <cstring>

namespace invivo::worker {
namespace {

bool wasTouched(AddressRange pages) {
  std::vector<unsigned char> states(pages.size() / pageSize);
  return mincore(pointerAt(pages.begin), pages.size(), states.data()) != 0 ||
         std::ranges::any_of(states,
                             [](unsigned char state) { return state & 1; });
}

} // namespace

Result<> EnvironmentWatch::start() {
  for (const EnvironmentEntry &entry :
       INVIVO_TRY(findEnvironment(session.image, session.snapshot)))
    variables.push_back({entry});
  for (Variable &variable : variables) {
    const std::string start = variable.name + '=';
    const std::uint64_t size = alignUp(start.size(), pageSize) +
                               alignUp(variable.valueRange().size(), pageSize);
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pages == MAP_FAILED)
      return fail("there is no memory to watch its environment in");
    madvise(pages, size, MADV_NOHUGEPAGE);
    variable.standIn = {addressOf(pages), addressOf(pages) + size};
    sandbox::enableShadow(variable.standIn);
    start.copy(pointerAt<char>(variable.valuePage() - start.size()),
               start.size());
  }
  for (const std::uint64_t argument : session.snapshot.registers.arguments)
    if (Variable *variable = variableAt(argument);
        variable && variable->valueRange().contains(argument))
      variable->isRead = true;
  redirectPointers();
  return {};
}

EnvironmentWatch::Variable *EnvironmentWatch::variableAt(Address address) {
  if (variables.empty() || address < variables.front().entry.begin)
    return nullptr;
  const auto found =
      std::ranges::upper_bound(variables, address, {}, [](const Variable &one) {
        return one.entry.end;
      });
  return found != variables.end() && found->entry.contains(address) ? &*found
                                                                    : nullptr;
}

void EnvironmentWatch::redirectPointers() {
  for (const Mapping &mapping : session.snapshot.mappings)
    for (const SavedPage &page : mapping.pages) {
      if (!(mapping.protection & PROT_WRITE))
        break;
      const std::string_view bytes = session.image.page(page.content);
      for (std::size_t at = 0; at < pageSize; at += sizeof(Address)) {
        Address word = 0;
        std::memcpy(&word, &bytes[at], sizeof word);
        if (Variable *variable = variableAt(word);
            variable && !variable->isRead) {
          variable->pointers.push_back(page.address + at);
          session.sandbox.replacedWords[page.address + at] =
              variable->valuePage() + word - variable->valueRange().begin;
        }
      }
    }
}

bool EnvironmentWatch::noteReads() {

  bool isAny = false;
  for (Variable &variable : variables) {
    if (variable.isRead ||
        !wasTouched({variable.valuePage(), variable.standIn.end}))
      continue;
    isAny = variable.isRead = true;
    for (const Address pointer : variable.pointers)
      session.sandbox.replacedWords.erase(pointer);
  }
  return isAny;
}

} // namespace invivo::worker
