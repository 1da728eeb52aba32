// Questions about the bytes of a struct sockaddr. The virtual system asks them
// too, so nothing here allocates or throws.
#pragma once

#include <netinet/in.h>
#include <sys/un.h>

#include <cstddef>
#include <cstdint>
#include <string_view>

namespace invivo {

inline int familyOf(std::string_view address) {
  return address.size() < sizeof(sa_family_t)
             ? AF_UNSPEC
             : static_cast<std::uint8_t>(address[0]);
}

/// 4 bytes for IPv4, in its IPv6 form too, or else 16. Empty for other kinds.
inline std::string_view hostOf(std::string_view address) {
  using namespace std::string_view_literals;
  if (familyOf(address) == AF_INET && address.size() >= sizeof(sockaddr_in))
    return address.substr(offsetof(sockaddr_in, sin_addr), sizeof(in_addr));
  if (familyOf(address) != AF_INET6 ||
      address.size() < offsetof(sockaddr_in6, sin6_scope_id))
    return {};
  const std::string_view host =
      address.substr(offsetof(sockaddr_in6, sin6_addr), sizeof(in6_addr));
  constexpr auto mapped = "\0\0\0\0\0\0\0\0\0\0\xff\xff"sv;
  return host.starts_with(mapped) ? host.substr(mapped.size()) : host;
}

inline unsigned portOf(std::string_view address) {
  return hostOf(address).empty() ? 0
                                 : static_cast<std::uint8_t>(address[2]) << 8 |
                                       static_cast<std::uint8_t>(address[3]);
}

/// Of a Unix socket: its path, or a zero and its abstract name.
inline std::string_view nameOf(std::string_view address) {
  if (familyOf(address) != AF_UNIX)
    return {};
  const std::string_view name = address.substr(sizeof(sa_family_t));
  return name.starts_with('\0') ? name : name.substr(0, name.find('\0'));
}

inline bool hasPath(std::string_view address) {
  return !nameOf(address).empty() && nameOf(address).front() != '\0';
}

inline bool isWildcard(std::string_view address) {
  const std::string_view host = hostOf(address);
  return !host.empty() &&
         host.find_first_not_of('\0') == std::string_view::npos;
}

/// What is sent there stays on the machine.
inline bool isLocal(std::string_view address) {
  const std::string_view host = hostOf(address);
  return host.empty() || isWildcard(address) ||
         (host.size() == sizeof(in_addr)
              ? host.front() == IN_LOOPBACKNET
              : host.find_first_not_of('\0') == host.size() - 1 &&
                    host.back() == 1);
}

inline bool isSameAddress(std::string_view one, std::string_view other) {
  return portOf(one) == portOf(other) && hostOf(one) == hostOf(other) &&
         nameOf(one) == nameOf(other);
}

/// Whether what is sent to `destination` comes to a socket that is bound so.
inline bool leadsTo(std::string_view destination, std::string_view bound) {
  if (hostOf(bound).empty())
    return !nameOf(bound).empty() && nameOf(bound) == nameOf(destination);
  return portOf(bound) != 0 && portOf(bound) == portOf(destination) &&
         (hostOf(bound) == hostOf(destination) ||
          (isLocal(destination) &&
           (isWildcard(bound) || (isWildcard(destination) && isLocal(bound))) &&
           hostOf(bound).size() >= hostOf(destination).size()));
}

} // namespace invivo
