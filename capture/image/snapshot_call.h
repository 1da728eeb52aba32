// A snapshot's call, in the form that inference reads.
#pragma once

#include "capture/image/image.h"
#include "typesys/captured_call.h"

namespace invivo {

/// Where a stack argument is, given the stack pointer at the call's entry.
constexpr Address stackArgumentAddress(Address rsp, Location location) {
  return rsp + sizeof(Address) + location.index;
}

class SnapshotCall : public CapturedCall {
public:
  SnapshotCall(const Image &image, const Snapshot &snapshot)
      : image(image), snapshot(snapshot) {}

  std::uint64_t word(Location location) const override;
  Extent extentOf(Address address) const override;
  std::string read(AddressRange range) const override {
    return image.read(snapshot, range);
  }
  std::optional<std::string> readFile(const std::string &path) const override;
  std::optional<std::string> readDescriptor(int number) const override;
  std::optional<std::string> readStream(Address stream) const override;
  std::optional<std::string> readStandardInput() const override;

private:
  const Image &image;
  const Snapshot &snapshot;
};

} // namespace invivo
