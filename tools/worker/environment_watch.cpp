#include "tools/worker/environment_watch.h"

#include "sandbox/checks/shadow.h"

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
  INVIVO_TRY(findVariables());
  for (Variable &variable : variables) {
    const std::string start = variable.name + '=';
    const std::uint64_t size = alignUp(start.size(), pageSize) +
                               alignUp(variable.value().size(), pageSize);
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
        variable && variable->value().contains(argument))
      variable->isRead = true;
  redirectPointers();
  return {};
}

/// Linux ends the first stack with the arguments, the environment, the
/// program's path and a null word. What unsetenv has removed is still there.
Result<> EnvironmentWatch::findVariables() {
  const Snapshot &snapshot = session.snapshot;
  const auto stack =
      std::ranges::find(snapshot.mappings, "[stack]", &Mapping::path);
  const AddressRange range =
      stack == snapshot.mappings.end() ? AddressRange() : stack->range;
  std::string bytes = session.image.read(snapshot, range);
  bytes.resize(bytes.rfind('\0', bytes.find_last_not_of('\0')) + 1);
  std::string arguments(1, '\0');
  for (const std::string &word : snapshot.process.command)
    arguments += word + '\0';
  const std::size_t found = bytes.rfind(arguments);
  if (found == std::string::npos)
    return fail("its environment cannot be found, and so cannot be left out; "
                "capture a host that leaves its first stack alone");
  for (std::size_t start = found + arguments.size(); start < bytes.size();) {
    const std::string_view piece = bytes.c_str() + start;
    const AddressRange place = {range.begin + start,
                                range.begin + start + piece.size() + 1};
    if (piece.find('=') != std::string_view::npos)
      variables.push_back(
          {std::string(piece.substr(0, piece.find('='))), place});
    // The host has split a value in place, or wiped it.
    else if (!variables.empty())
      variables.back().entry.end = place.end;
    start += place.size();
  }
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
              variable->valuePage() + word - variable->value().begin;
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
