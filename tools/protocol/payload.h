// What an export appends to invivo-target. Only that same program reads it, so
// it has no format to keep.
#pragma once

#include "typesys/support/files.h"

namespace invivo::target {

struct Payload {
  /// As the protocol encodes it.
  std::string request;
  std::string image;
  /// The compiled files.
  std::string code;
};

std::string pack(const Payload &payload);
Result<Payload> unpack(const Path &program);

} // namespace invivo::target
