#include "capture/runtime/caller_chains.h"

#include "capture/runtime/host_memory.h"
#include "capture/runtime/protocol.h"

#include <unwind.h>

#include <algorithm>
#include <span>

namespace invivo::runtime {
namespace {

_Unwind_Reason_Code addFrame(_Unwind_Context *context, void *argument) {
  auto &chain = *static_cast<CallerChain *>(argument);
  const Address place = _Unwind_GetCFA(context) - sizeof(Address);
  int isInterrupted = 0;
  const Address returnAddress = _Unwind_GetIPInfo(context, &isInterrupted);
  // Our own frames come first.
  if (chain.length == 0 && place != chain.stackPointer)
    return _URC_NO_REASON;
  // Beyond a signal handler or a coroutine's start lies another stack.
  constexpr std::uint64_t largestFrame = 4 * megabyte;
  if (returnAddress == 0 || isInterrupted != 0 ||
      place - chain.stackTop > largestFrame ||
      *pointerAt<Address>(place) != returnAddress)
    return _URC_END_OF_STACK;
  const Address function = _Unwind_GetRegionStart(context);
  if (chain.length == 0)
    chain.function = function;
  else
    chain.isRecursive |= function == chain.function;
  chain.stackTop = place;
  chain.links[chain.length++] = {place, returnAddress};
  return chain.length < chain.links.size() ? _URC_NO_REASON : _URC_END_OF_STACK;
}

} // namespace

std::uint64_t CallerChain::hash() const {
  std::uint64_t result = 1;
  for (const Link &link : std::span(links).first(length))
    result = protocol::mix(result, link.returnAddress % pageSize);
  return result;
}

CallerChain unwindCallers(Address stackPointer) {
  CallerChain chain{stackPointer, stackPointer};
  // The unwinder trusts tables and stacks that the host itself never unwinds.
  runGuarded([](void *found) { _Unwind_Backtrace(addFrame, found); }, &chain);
  return chain;
}

const CallerChain *CallerChains::find(Address stackPointer) const {
  // In order: each link that still holds shows the frame that holds the next.
  const auto holds = [](const CallerChain::Link &link) {
    return *pointerAt<Address>(link.place) == link.returnAddress;
  };
  for (const CallerChain &chain : buckets[stackPointer % buckets.size()].chains)
    if (chain.stackPointer == stackPointer &&
        std::ranges::all_of(std::span(chain.links).first(chain.length), holds))
      return &chain;
  return nullptr;
}

void CallerChains::add(const CallerChain &chain) {
  Bucket &bucket = buckets[chain.stackPointer % buckets.size()];
  bucket.chains[bucket.added++ % bucket.chains.size()] = chain;
}

} // namespace invivo::runtime
