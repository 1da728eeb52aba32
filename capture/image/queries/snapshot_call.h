// A snapshot's call, in the form that inference reads.
#pragma once

#include "capture/image/image.h"
#include "typesys/types/captured_call.h"

namespace invivo {

/// The word of a saved register. `registers` may be const or not.
template <class Saved> auto *registerAt(Saved &registers, Location location) {
  constexpr std::size_t firstVector = 160;
  using Word = std::remove_pointer_t<decltype(registers.arguments.data())>;
  return location.kind == Location::Kind::Register
             ? &registers.arguments.at(location.index)
             : reinterpret_cast<Word *>(&registers.floatingPoint.at(
                   firstVector + std::size_t{16} * location.index));
}

inline Address stackArgumentsOf(const Registers &registers) {
  return registers.rsp + sizeof(Address);
}

/// Empty outside the live blocks.
Extent heapExtentOf(const Snapshot &snapshot, Address address);

/// All that follows from a process's registers and the map of its memory.
class StoppedCall : public CapturedCall {
public:
  explicit StoppedCall(const Snapshot &snapshot) : snapshot(snapshot) {}

  std::uint64_t word(Location location) const override;
  Address stackArguments() const override {
    return stackArgumentsOf(snapshot.registers);
  }
  Extent extentOf(Address address) const override;
  bool isWritable(Address address) const override;
  std::optional<std::string> readStream(Address stream) const override;
  std::vector<int> unreadDescriptors() const override;

protected:
  const Snapshot &snapshot;
};

class SnapshotCall : public StoppedCall {
public:
  SnapshotCall(const Image &image, const Snapshot &snapshot)
      : StoppedCall(snapshot), image(image) {}

  std::string read(AddressRange range) const override {
    return image.read(snapshot, range);
  }
  std::optional<std::string> readFile(const std::string &path) const override;
  std::optional<std::string> readDescriptor(int number) const override;
  std::optional<std::string> readStandardInput() const override;

private:
  const Image &image;
};

} // namespace invivo
