// Between a client and the engine that it has started. One message with the
// operation and its options goes there, then a byte for each signal. Events
// come back. A message is its size and then CBOR, which unlike JSON's text can
// hold any bytes.
#pragma once

#include "typesys/support/json.h"

#include <optional>

namespace invivo::wire {

/// In place of a signal's number.
inline constexpr int cancel = 0;

/// False if the other end has gone.
bool send(int socket, const Json &message);
/// Blocks. Nothing if the other end has gone.
std::optional<Json> receive(int socket);

inline Json event(const char *name, Json value) {
  return {{"event", name}, {"value", std::move(value)}};
}

inline bool isLast(const Json &event) {
  return event.at("event") == "done" || event.at("event") == "error";
}

} // namespace invivo::wire
