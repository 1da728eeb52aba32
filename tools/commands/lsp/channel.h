// JSON-RPC over standard input and output, as a language server speaks it.
#pragma once

#include "typesys/support/json.h"

#include <optional>

namespace invivo::lsp {

enum ErrorCode : std::int16_t {
  ParseError = -32700,
  InvalidRequest = -32600,
  MethodNotFound = -32601,
  InvalidParams = -32602,
  ServerNotInitialized = -32002
};

class Inbox {
public:
  /// Once standard input is readable. False at its end.
  bool read();
  /// The next whole message. It answers one that is not JSON itself, and throws
  /// if the stream cannot be followed any further.
  std::optional<Json> take();

private:
  std::string bytes;
};

void notify(const char *method, Json params);
void request(const std::string &id, const char *method, Json params);
void respond(const Json &id, Json result);
void refuse(const Json &id, ErrorCode code, const std::string &message);

enum class Severity : std::uint8_t { Error = 1, Warning, Info };

/// For the user to see at once.
void showMessage(Severity severity, const std::string &text);
void logMessage(const std::string &text);

} // namespace invivo::lsp
