#include "sandbox/synthesis/observer.h"

#include "sandbox/guest/control.h"
#include <algorithm>
#include <map>

namespace invivo::sandbox {

// NOLINTBEGIN(bugprone-dynamic-static-initializers): assembly has none.
extern "C" {
extern Address (*invivoObserver)(const ObservedFrame *);
extern Address (*invivoReturnObserver)(Address, std::uint64_t);
extern const std::uint8_t invivoObserverStubs[];
extern const std::uint8_t invivoObservedReturn[];
}
// NOLINTEND(bugprone-dynamic-static-initializers)

namespace {

constexpr std::size_t stubCount = 8192;
constexpr std::size_t stubSize = 5;

std::span<const Address> observedCallees;
Observer onObservedCall;

Address observe(const ObservedFrame *frame) {
  const RunnerScope scope;
  const std::uint32_t index =
      (frame->afterStub - addressOf(invivoObserverStubs)) / stubSize - 1;
  if (onObservedCall)
    onObservedCall(index, *frame);
  return observedCallees[index];
}

struct WatchedCall {
  Address returnAddress = 0;
  std::function<void(std::uint64_t)> onReturn;
};
/// By where the return address is. A call that has jumped out stays here.
std::map<Address, WatchedCall> watchedCalls;

Address observeReturn(Address slot, std::uint64_t result) {
  const RunnerScope scope;
  *pointerAt<Address>(slot) = 0;
  const auto entry = watchedCalls.extract(slot);
  entry.mapped().onReturn(result);
  return entry.mapped().returnAddress;
}

} // namespace

std::uint64_t ObservedFrame::word(Location location) const {
  return location.kind == Location::Kind::Register ? integers.at(location.index)
         : location.kind == Location::Kind::VectorRegister
             ? vectors.at(location.index)[0]
             : *pointerAt<std::uint64_t>(addressOf(this + 1) + location.index);
}

std::vector<Address> observerStubs() {
  std::vector<Address> stubs(stubCount);
  for (std::size_t i = 0; i < stubs.size(); ++i)
    stubs[i] = addressOf(invivoObserverStubs) + i * stubSize;
  return stubs;
}

void setObserver(std::span<const Address> callees, Observer observer) {
  observedCallees = callees;
  onObservedCall = std::move(observer);
  invivoObserver = observe;
  invivoReturnObserver = observeReturn;
  watchedCalls.clear();
}

void watchReturn(const ObservedFrame &frame,
                 std::function<void(std::uint64_t)> onReturn) {
  const Address slot = addressOf(&frame.returnAddress);
  watchedCalls[slot] = {frame.returnAddress, std::move(onReturn)};
  *pointerAt<Address>(slot) = addressOf(invivoObservedReturn);
}

bool isWithinWatchedCall(const ObservedFrame &frame) {
  // Only this stack is sure to be there still.
  return std::any_of(watchedCalls.upper_bound(addressOf(&frame.returnAddress)),
                     watchedCalls.end(), [](const auto &entry) {
                       return guestStack.contains(entry.first) &&
                              *pointerAt<Address>(entry.first) ==
                                  addressOf(invivoObservedReturn);
                     });
}

} // namespace invivo::sandbox
