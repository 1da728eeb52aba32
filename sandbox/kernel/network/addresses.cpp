// Passing addresses to and from the guest, and making them up.
#include "sandbox/kernel/network/socket.h"

#include <linux/netlink.h>

#include <algorithm>
#include <charconv>

namespace invivo::sandbox {

std::string_view fetchAddress(long start, long size) {
  const auto count = static_cast<socklen_t>(size);
  if (start == 0 || count > sizeof(sockaddr_storage))
    return {};
  return {guestBytes(start, count, Access::Read).data(), count};
}

long storeAddress(std::string_view address, long start, long size) {
  if (start == 0)
    return 0;
  const int room = fetch<int>(size);
  if (room < 0)
    return -EINVAL;
  const iovec part{pointerAt(start), static_cast<std::size_t>(room)};
  scatter(address, {&part, 1});
  return store(size, static_cast<socklen_t>(address.size()));
}

long checkAddress(const Socket &socket, std::string_view address) {
  const std::size_t least = socket.family == AF_INET6
                                ? offsetof(sockaddr_in6, sin6_scope_id)
                                : emptyAddress(socket.family).size();
  if (address.size() < least)
    return -EINVAL;
  if (familyOf(address) != socket.family)
    return socket.family == AF_UNIX ? -EINVAL : -EAFNOSUPPORT;
  return 0;
}

std::string_view withPort(std::string_view address, unsigned port) {
  // The guest's may have any size, and anything in its padding.
  const std::string_view copy = keep(emptyAddress(familyOf(address)));
  auto *bytes = const_cast<char *>(copy.data());
  address.copy(bytes, familyOf(address) == AF_INET
                          ? offsetof(sockaddr_in, sin_zero)
                          : copy.size());
  bytes[2] = static_cast<char>(port >> 8);
  bytes[3] = static_cast<char>(port);
  return copy;
}

std::string_view withHost(std::string_view address) {
  if (!isWildcard(address))
    return address;
  const std::string_view copy = keep(address);
  const std::string_view host = hostOf(copy);
  auto *bytes = const_cast<char *>(host.data());
  bytes[0] = host.size() == sizeof(in_addr) ? IN_LOOPBACKNET : 0;
  bytes[host.size() - 1] = 1;
  return copy;
}

std::string_view describeAddress(std::string_view address) {
  const std::string_view host = hostOf(address);
  if (host.empty())
    return nameOf(address).substr(nameOf(address).starts_with('\0') ? 1 : 0);
  std::array<char, 64> text{};
  char *end = text.data();
  const auto add = [&](unsigned number, int base, char separator) {
    end = std::to_chars(end, &text.back(), number, base).ptr;
    *end++ = separator;
  };
  const auto byteAt = [&](std::size_t at) {
    return static_cast<unsigned char>(host[at]);
  };
  if (host.size() == sizeof(in_addr)) {
    for (std::size_t i = 0; i < host.size(); ++i)
      add(byteAt(i), 10, '.');
    end[-1] = ':';
  } else {
    *end++ = '[';
    for (std::size_t i = 0; i < host.size(); i += 2)
      add(byteAt(i) << 8 | byteAt(i + 1), 16, ':');
    end[-1] = ']';
    *end++ = ':';
  }
  add(portOf(address), 10, 0);
  return keep({text.data(), end - 1});
}

std::string_view emptyAddress(int family) {
  static constexpr sockaddr_in internet{.sin_family = AF_INET};
  static constexpr sockaddr_in6 internet6{.sin6_family = AF_INET6};
  static constexpr sockaddr_nl kernel{.nl_family = AF_NETLINK};
  static constexpr sa_family_t unnamed = AF_UNIX;
  return family == AF_INET      ? bytesOf(internet)
         : family == AF_INET6   ? bytesOf(internet6)
         : family == AF_NETLINK ? bytesOf(kernel)
                                : bytesOf(unnamed);
}

} // namespace invivo::sandbox
