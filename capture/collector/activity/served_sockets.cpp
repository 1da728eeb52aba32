#include "capture/collector/activity/served_sockets.h"

#include "capture/collector/process/thread_holder.h"

#include <sys/socket.h>

#include <fstream>
#include <iterator>

namespace invivo {
namespace {

using Row = std::vector<std::string>;

/// 0 unless it is served. The tables give numbers in hexadecimal.
SocketId servedIn(std::string_view table, const Row &row) {
  if (table == "unix") {
    constexpr std::string_view listens = "00010000";
    const bool hasName = row.size() > 7;
    return hasName &&
                   (row[3] == listens || (row[4] == "0002" && row[5] == "01"))
               ? std::strtoull(row[6].c_str(), nullptr, 10)
               : 0;
  }
  return row.size() > 9 && row[3] == (table.starts_with("tcp") ? "0A" : "07")
             ? std::strtoull(row[9].c_str(), nullptr, 10)
             : 0;
}

} // namespace

std::set<SocketId> findServedSockets(const std::vector<int> &processes) {
  std::set<SocketId> served;
  for (const int process : processes) {
    const Path folder = fmt::format("/proc/{}", process);
    std::set<SocketId> open;
    std::error_code gone;
    for (std::filesystem::directory_iterator entry(folder / "fd", gone);
         entry != std::filesystem::directory_iterator(); entry.increment(gone))
      open.insert(socketNamed(read_symlink(entry->path(), gone)));
    open.erase(0);
    for (const char *table : {"tcp", "tcp6", "udp", "udp6", "unix"}) {
      std::ifstream lines(folder / "net" / table);
      for (std::string line; !open.empty() && std::getline(lines, line);) {
        std::istringstream words(line);
        if (const SocketId id = servedIn(
                table, Row(std::istream_iterator<std::string>(words), {}));
            open.contains(id))
          served.insert(id);
      }
    }
  }
  return served;
}

bool isAnyBusy(const std::vector<int> &processes) {
  return std::ranges::any_of(processes, [](int process) {
    return std::ranges::any_of(listThreads(process), [&](int thread) {
      return std::string_view("RDt").find(stateOf(process, thread)) !=
             std::string_view::npos;
    });
  });
}

} // namespace invivo
