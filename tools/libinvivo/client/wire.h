// Between libinvivo and an engine that it has started. One message with the
// operation and its options goes there, then a byte for each signal. Events
// come back. A message is its size and then CBOR, which unlike JSON's text can
// hold any bytes.
#pragma once

#include <nlohmann/json.hpp>

#include <optional>

namespace invivo::wire {

using Tree = nlohmann::ordered_json;

/// In place of a signal's number.
inline constexpr int cancel = 0;

/// False if the other end has gone.
bool send(int socket, const Tree &message);
/// Blocks. Nothing if the other end has gone.
std::optional<Tree> receive(int socket);

inline Tree event(const char *name, Tree value) {
  return {{"event", name}, {"value", std::move(value)}};
}

inline bool isLast(const Tree &event) {
  return event.at("event") == "done" || event.at("event") == "error";
}

} // namespace invivo::wire
