#include "tools/worker/environment_watch.h"

#include "sandbox/checks/shadow.h"

#include <gsl/assert>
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

EnvironmentWatch::EnvironmentWatch(Session &session) : session(session) {
  findVariables();
  for (Variable &variable : variables) {
    const std::string start = variable.name + '=';
    const std::uint64_t size = alignUp(start.size(), pageSize) +
                               alignUp(variable.value().size(), pageSize);
    void *pages = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    Ensures(pages != MAP_FAILED);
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
}

/// Linux ends the first stack with the arguments, the environment, the
/// program's path and a null word. What unsetenv has removed is still there.
void EnvironmentWatch::findVariables() {
  const Snapshot &snapshot = session.snapshot;
  const auto stack =
      std::ranges::find(snapshot.mappings, "[stack]", &Mapping::path);
  if (stack == snapshot.mappings.end())
    return;
  const std::string bytes = session.image.read(snapshot, stack->range);
  std::string arguments(1, '\0');
  for (const std::string &word : snapshot.process.command)
    arguments += word + '\0';
  std::string_view rest = bytes;
  rest = rest.substr(0, rest.rfind('\0', rest.find_last_not_of('\0')) + 1);
  while (rest.size() > 1 && !rest.ends_with(arguments)) {
    const std::size_t start = rest.rfind('\0', rest.size() - 2) + 1;
    // A host that changes a value in place can split it, or an argument.
    if (const std::size_t sign = rest.find('=', start);
        sign != std::string_view::npos)
      variables.push_back(
          {std::string(rest.substr(start, sign - start)),
           {stack->range.begin + start, stack->range.begin + rest.size()}});
    else if (rest.substr(start).starts_with("x86_64") ||
             start + 1 == rest.size())
      break;
    rest = rest.substr(0, start);
  }
  std::ranges::reverse(variables);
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
