// Structs to bytes and back, in cereal's binary form: fields in order, integers
// little-endian, a 64-bit count before each string, vector and map.
#pragma once

#include "typesys/support/fields.h"
#include "typesys/support/result.h"

#include <cereal/archives/binary.hpp>
#include <cereal/types/array.hpp>
#include <cereal/types/map.hpp>
#include <cereal/types/string.hpp>
#include <cereal/types/vector.hpp>

#include <filesystem>
#include <sstream>

// A path is stored as a string.
namespace cereal {
template <class Archive, std::same_as<std::filesystem::path> Path>
void save(Archive &archive, const Path &path) {
  archive(path.native());
}
template <class Archive>
void load(Archive &archive, std::filesystem::path &path) {
  std::string text;
  archive(text);
  path = text;
}
} // namespace cereal

namespace invivo {

template <class T> std::string toBytes(const T &value) {
  std::ostringstream stream;
  cereal::BinaryOutputArchive archive(stream);
  archive(value);
  return std::move(stream).str();
}

template <class T> Result<T> fromBytes(std::string bytes) {
  try {
    std::istringstream stream(std::move(bytes));
    cereal::BinaryInputArchive archive(stream);
    T value{};
    archive(value);
    return value;
  } catch (const std::exception &problem) {
    return fail("malformed record: {}", problem.what());
  }
}

} // namespace invivo
