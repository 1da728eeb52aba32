#include "typesys/layout.h"

#include "typesys/support/text.h"

#include <algorithm>
#include <optional>

namespace invivo {
namespace {

/// Takes the next field's bytes from `rest`; the last field takes all.
std::optional<std::string_view> takeField(std::optional<std::string_view> &rest,
                                          bool isLast) {
  if (!rest)
    return std::nullopt;
  const std::string_view all = *rest;
  const std::size_t end =
      isLast ? std::string_view::npos : all.find(fieldSeparator);
  if (end == std::string_view::npos)
    rest.reset();
  else
    rest = all.substr(end + fieldSeparator.size());
  return all.substr(0, end);
}

std::string describeKind(const Field &field) {
  switch (field.kind) {
  case Field::Kind::Buffer:
    return fmt::format("len({}) == {}", field.name, field.lengthName);
  case Field::Kind::String:
    return fmt::format("string({})", field.name);
  case Field::Kind::File:
    return fmt::format("file({})", field.name);
  case Field::Kind::Stream:
  case Field::Kind::Descriptor:
    return fmt::format("stream({})", field.name);
  case Field::Kind::StandardInput:
    break;
  }
  return "stream(0)";
}

} // namespace

std::string FieldValue::toString() const {
  std::string result(bytes);
  result.resize(size, filler);
  return result;
}

void decodeInput(const Layout &layout, std::string_view input,
                 const std::vector<std::string> &captured,
                 std::vector<FieldValue> &values) {
  values.clear();
  std::optional<std::string_view> rest = input;
  for (std::size_t i = 0; i < layout.size(); ++i) {
    const Field &field = layout[i];
    std::string_view bytes =
        takeField(rest, i + 1 == layout.size()).value_or(captured[i]);
    if (field.kind == Field::Kind::String)
      bytes = bytes.substr(0, bytes.find('\0'));
    bytes = bytes.substr(0, field.maxSize);
    values.push_back({bytes, std::max(bytes.size(), field.minSize)});
  }
}

std::string encodeInput(const std::vector<std::string> &fields) {
  return joined(fields, fieldSeparator);
}

bool sameEncoding(const Layout &first, const Layout &second) {
  return (first.size() == 1 && second.size() == 1) ||
         std::ranges::equal(first, second, {}, &Field::name, &Field::name);
}

std::string reencodeInput(std::string_view input, const Layout &from,
                          const Layout &to,
                          const std::vector<std::string> &captured) {
  if (sameEncoding(from, to))
    return std::string(input);
  std::vector<std::string> fields = captured;
  std::optional<std::string_view> rest = input;
  for (const Field &field : from) {
    const auto bytes = takeField(rest, &field == &from.back());
    const auto target = std::ranges::find(to, field.name, &Field::name);
    if (bytes && target != to.end())
      fields[target - to.begin()] = *bytes;
  }
  return encodeInput(fields);
}

std::vector<std::string> describeConstraints(const Layout &layout) {
  std::vector<std::string> constraints;
  for (const Field &field : layout) {
    constraints.push_back(describeKind(field));
    if (field.minSize > 0)
      constraints.push_back(
          fmt::format("len({}) >= {}", field.name, field.minSize));
    // What any int can hold is not worth a line.
    if (field.maxSize < std::numeric_limits<std::int32_t>::max())
      constraints.push_back(
          fmt::format("len({}) <= {}", field.name, field.maxSize));
  }
  return constraints;
}

} // namespace invivo
