// The memory of a stopped process, through descriptors that it opened itself,
// so that no permission to trace it is needed.
#pragma once

#include "capture/image/image_writer.h"

#include <cstring>

namespace invivo {

class ProcessMemory {
public:
  /// A snapshot's non-zero memory may be this large.
  static constexpr std::uint64_t maxSavedBytes = 16ULL << 30;

  /// Its /proc mem, maps and pagemap.
  explicit ProcessMemory(std::vector<FileDescriptor> descriptors)
      : memory(std::move(descriptors.at(0))),
        maps(std::move(descriptors.at(1))),
        pagemap(std::move(descriptors.at(2))) {}

  /// What cannot be read comes as zeros, and its pages are added to `refused`.
  std::string read(Address start, std::uint64_t size,
                   std::vector<Address> *refused = nullptr) const;

  template <class T> T read(Address address) const {
    T value{};
    std::memcpy(&value, read(address, sizeof value).data(), sizeof value);
    return value;
  }

  /// Without their pages.
  Result<std::vector<Mapping>> listMappings() const;

  /// Pages that lie wholly in an `omitted` range are left out.
  Result<> savePages(std::vector<Mapping> &mappings,
                     const std::vector<AddressRange> &omitted,
                     ImageWriter &writer) const;

private:
  /// For each page, whether it may hold anything.
  std::vector<bool> touchedPages(const Mapping &mapping,
                                 AddressRange range) const;

  FileDescriptor memory;
  FileDescriptor maps;
  FileDescriptor pagemap;
};

} // namespace invivo
