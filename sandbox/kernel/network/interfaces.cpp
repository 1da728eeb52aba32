#include "sandbox/kernel/network/interfaces.h"

#include <net/if.h>
#include <net/if_arp.h>
#include <sys/ioctl.h>

#include <linux/rtnetlink.h>

#include <algorithm>

namespace invivo::sandbox {
namespace {

using namespace std::string_view_literals;

struct Interface {
  int index;
  /// With its terminator.
  std::string_view name;
  unsigned flags;
  std::uint16_t hardware;
  int mtu;
  std::string_view host;
  std::uint8_t prefix;
  std::string_view host6;
};

constexpr std::array<Interface, 2> interfaces = {
    {{loopbackIndex, "lo\0"sv, IFF_UP | IFF_RUNNING | IFF_LOOPBACK,
      ARPHRD_LOOPBACK, 65'536, "\x7f\0\0\1"sv, 8,
      "\0\0\0\0\0\0\0\0\0\0\0\0\0\0\0\1"sv},
     {loopbackIndex + 1, "eth0\0"sv, IFF_UP | IFF_RUNNING | IFF_MULTICAST,
      ARPHRD_ETHER, 1500, "\xc0\0\2\1"sv, 24}}};

class Answer {
public:
  Answer(const nlmsghdr &request, std::uint16_t type, std::string_view body)
      : header{
            0, type,
            static_cast<std::uint16_t>(type == NLMSG_ERROR ? 0 : NLM_F_MULTI),
            request.nlmsg_seq, static_cast<std::uint32_t>(process->id)} {
    append(body);
  }

  Answer &with(std::uint16_t type, std::string_view value) {
    append(bytesOf(
        rtattr{static_cast<std::uint16_t>(RTA_LENGTH(value.size())), type}));
    append(value);
    return *this;
  }

  void sendTo(Socket &socket) {
    header.nlmsg_len = size;
    bytesOf(header).copy(bytes.data(), sizeof header);
    socket.takeMessage({bytes.data(), size}, emptyAddress(AF_NETLINK));
  }

private:
  void append(std::string_view part) {
    size += NLMSG_ALIGN(part.copy(&bytes[size], part.size()));
  }

  nlmsghdr header;
  std::array<char, 256> bytes{};
  std::size_t size = sizeof header;
};

void listAddress(const nlmsghdr &request, const Interface &interface,
                 std::string_view host, Socket &socket) {
  const bool isShort = host.size() == sizeof(in_addr);
  const ifaddrmsg body{
      static_cast<std::uint8_t>(isShort ? AF_INET : AF_INET6),
      static_cast<std::uint8_t>(isShort ? interface.prefix : 128),
      IFA_F_PERMANENT,
      static_cast<std::uint8_t>(
          interface.flags & IFF_LOOPBACK ? RT_SCOPE_HOST : RT_SCOPE_UNIVERSE),
      static_cast<std::uint32_t>(interface.index)};
  Answer answer(request, RTM_NEWADDR, bytesOf(body));
  answer.with(IFA_ADDRESS, host);
  if (isShort)
    answer.with(IFA_LOCAL, host).with(IFA_LABEL, interface.name);
  answer.sendTo(socket);
}

void setHost(sockaddr &to, std::string_view host) {
  to = {AF_INET};
  host.copy(&to.sa_data[sizeof(in_port_t)], host.size());
}

long listInterfaces(long argument) {
  auto list = fetch<ifconf>(argument);
  const auto start = static_cast<long>(addressOf(list.ifc_buf));
  int size = 0;
  for (const Interface &interface : interfaces) {
    if (start != 0 && size + int{sizeof(ifreq)} > list.ifc_len)
      break;
    ifreq entry{};
    interface.name.copy(entry.ifr_name, IFNAMSIZ);
    setHost(entry.ifr_addr, interface.host);
    store(start == 0 ? 0 : start + size, entry);
    size += sizeof entry;
  }
  list.ifc_len = size;
  return store(argument, list);
}

} // namespace

long answerAsKernel(Socket &socket, std::string_view request) {
  nlmsghdr header{};
  if (request.size() <= sizeof header)
    return -EINVAL;
  request.copy(reinterpret_cast<char *>(&header), sizeof header);
  const int family = static_cast<std::uint8_t>(request[sizeof header]);
  if ((header.nlmsg_flags & NLM_F_DUMP) != NLM_F_DUMP) {
    const nlmsgerr error{static_cast<int>(refuse(EPERM)), header};
    Answer(header, NLMSG_ERROR, bytesOf(error)).sendTo(socket);
    return static_cast<long>(request.size());
  }
  for (const Interface &interface : interfaces) {
    if (header.nlmsg_type == RTM_GETLINK)
      Answer(header, RTM_NEWLINK,
             bytesOf(ifinfomsg{.ifi_type = interface.hardware,
                               .ifi_index = interface.index,
                               .ifi_flags = interface.flags}))
          .with(IFLA_IFNAME, interface.name)
          .with(IFLA_MTU, bytesOf(interface.mtu))
          .with(IFLA_ADDRESS, "\0\0\0\0\0\0"sv)
          .sendTo(socket);
    if (header.nlmsg_type == RTM_GETADDR && family != AF_INET6)
      listAddress(header, interface, interface.host, socket);
    if (header.nlmsg_type == RTM_GETADDR && family != AF_INET &&
        !interface.host6.empty())
      listAddress(header, interface, interface.host6, socket);
  }
  Answer(header, NLMSG_DONE, bytesOf(0)).sendTo(socket);
  return static_cast<long>(request.size());
}

long describeInterfaces(const Call &call) {
  const auto wanted = static_cast<unsigned>(call[1]);
  if (wanted == SIOCGIFCONF)
    return listInterfaces(call[2]);
  if (wanted < SIOCGIFNAME || wanted > SIOCGIFINDEX)
    return wanted >> 8 == SIOCGIFNAME >> 8 ? refuseWhole(EINVAL, call)
                                           : -ENOTTY;
  guestBytes(call[2], sizeof(ifreq), Access::Write);
  ifreq &request = *call.pointer<ifreq>(2);
  const auto *interface =
      std::ranges::find_if(interfaces, [&](const auto &one) {
        return wanted == SIOCGIFNAME
                   ? one.index == request.ifr_ifindex
                   : std::string_view(request.ifr_name, one.name.size()) ==
                         one.name;
      });
  if (interface == interfaces.end())
    return refuse(ENODEV);
  switch (wanted) {
  case SIOCGIFNAME:
    interface->name.copy(request.ifr_name, IFNAMSIZ);
    return 0;
  case SIOCGIFINDEX:
    request.ifr_ifindex = interface->index;
    return 0;
  case SIOCGIFFLAGS:
    request.ifr_flags = static_cast<short>(interface->flags);
    return 0;
  case SIOCGIFMTU:
    request.ifr_mtu = interface->mtu;
    return 0;
  case SIOCGIFADDR:
    setHost(request.ifr_addr, interface->host);
    return 0;
  case SIOCGIFNETMASK:
    setHost(request.ifr_netmask,
            "\xff\xff\xff"sv.substr(0, interface->prefix / 8));
    return 0;
  case SIOCGIFHWADDR:
    request.ifr_hwaddr = {interface->hardware};
    return 0;
  default:
    return refuseWhole(EINVAL, call);
  }
}

} // namespace invivo::sandbox
