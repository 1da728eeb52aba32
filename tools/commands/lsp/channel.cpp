#include "tools/commands/lsp/channel.h"

#include "tools/commands/console/console.h"
#include "typesys/support/text.h"

#include <fmt/format.h>
#include <unistd.h>

#include <charconv>

namespace invivo::lsp {
namespace {

constexpr std::size_t longestHeader = 4096;
constexpr std::size_t largestMegabytes = 64;
constexpr int deepest = 256;

std::size_t lengthIn(std::string header) {
  constexpr std::string_view name = "content-length:";
  std::ranges::transform(header, header.begin(), [](unsigned char letter) {
    return std::tolower(letter);
  });
  std::size_t length = 0;
  if (const std::size_t at = header.find(name); at != std::string::npos)
    std::from_chars(
        &header[std::min(header.find_first_not_of(' ', at + name.size()),
                         header.size())],
        &header[header.size()], length);
  if (length == 0 || length > largestMegabytes << 20)
    throw std::runtime_error(fmt::format(
        "a message has no Content-Length from 1 byte to {} MB; this command is "
        "for an editor to start, as a language server",
        largestMegabytes));
  return length;
}

void send(Json message) {
  message["jsonrpc"] = "2.0";
  const std::string body =
      message.dump(-1, ' ', false, Json::error_handler_t::replace);
  console::print(
      fmt::format("Content-Length: {}\r\n\r\n{}", body.size(), body));
}

/// Editors in a terminal show it as it is.
std::string forEditor(const std::string &text) {
  std::vector<std::string> safe;
  std::istringstream lines(text);
  for (std::string line; std::getline(lines, line);)
    safe.push_back(printable(line));
  return "invivo: " + joined(safe, "\n");
}

} // namespace

bool Inbox::read() {
  std::array<char, 1 << 16> buffer;
  const ssize_t count =
      TEMP_FAILURE_RETRY(::read(STDIN_FILENO, buffer.data(), buffer.size()));
  if (count > 0)
    bytes.append(buffer.data(), count);
  return count > 0;
}

std::optional<Json> Inbox::take() {
  constexpr std::string_view gap = "\r\n\r\n";
  for (;;) {
    const std::size_t end = bytes.find(gap);
    if (end == std::string::npos && bytes.size() <= longestHeader)
      return std::nullopt;
    const std::size_t length =
        lengthIn(end <= longestHeader ? bytes.substr(0, end) : "");
    const std::size_t start = end + gap.size();
    if (bytes.size() < start + length)
      return std::nullopt;
    bool isTooDeep = false;
    Json message = Json::parse(
        std::string_view(bytes).substr(start, length),
        [&](int depth, Json::parse_event_t, const Json &) {
          isTooDeep |= depth > deepest;
          return !isTooDeep;
        },
        false);
    bytes.erase(0, start + length);
    if (message.is_object() && !isTooDeep)
      return message;
    refuse(nullptr, ParseError,
           fmt::format("a message must be a JSON object, at most {} deep",
                       deepest));
  }
}

void notify(const char *method, Json params) {
  send({{"method", method}, {"params", std::move(params)}});
}

void request(const std::string &id, const char *method, Json params) {
  Json message = {{"id", id}, {"method", method}};
  if (!params.is_null())
    message["params"] = std::move(params);
  send(std::move(message));
}

void respond(const Json &id, Json result) {
  send({{"id", id}, {"result", std::move(result)}});
}

void refuse(const Json &id, ErrorCode code, const std::string &message) {
  send({{"id", id},
        {"error", {{"code", code}, {"message", printable(message)}}}});
}

void showMessage(Severity severity, const std::string &text) {
  notify("window/showMessage",
         {{"type", severity}, {"message", forEditor(text)}});
}

void logMessage(const std::string &text) {
  notify("window/logMessage",
         {{"type", Severity::Info}, {"message", forEditor(text)}});
}

} // namespace invivo::lsp
