#include "sandbox/synthesis/observer.h"

#include "sandbox/guest/control.h"

namespace invivo::sandbox {

// NOLINTBEGIN(bugprone-dynamic-static-initializers): assembly has none.
extern "C" {
extern Address (*invivoObserver)(const ObservedFrame *);
extern const std::uint8_t invivoObserverStubs[];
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
}

} // namespace invivo::sandbox
