#include "typesys/constraints.h"

#include <regex>

namespace invivo {

Result<Constraint> parseConstraint(const std::string &text) {
  constexpr std::size_t longest = 1024;
  static const std::regex pattern(
      R"(\s*(file|stream|string)\s*\(\s*(\$?\w+)\s*\)\s*)");
  std::smatch parts;
  if (text.size() > longest || !std::regex_match(text, parts, pattern))
    return fail("cannot use the constraint '{}'; write file(PATH), "
                "stream(FILE_OR_DESCRIPTOR) or string(POINTER), with an "
                "argument's name or its position as in '$1', or stream(0) for "
                "standard input",
                text.substr(0, longest));
  return Constraint{text, parts[1], parts[2]};
}

Result<std::optional<Field>> fieldFor(const Constraint &constraint,
                                      const Signature &signature) {
  const bool isStream = constraint.form == "stream";
  if (isStream && constraint.argument == "0")
    return Field{.kind = Field::Kind::StandardInput, .name = "stdin"};
  for (std::size_t i = 0; i < signature.parameters.size(); ++i) {
    const Parameter &parameter = signature.parameters[i];
    if (constraint.argument != parameter.name &&
        constraint.argument != fmt::format("${}", i + 1))
      continue;
    Field field{.name = parameter.name, .pointer = parameter.location};
    if (!isStream && parameter.mayPointToBytes())
      field.kind =
          constraint.form == "file" ? Field::Kind::File : Field::Kind::String;
    else if (isStream && parameter.kind == ParameterKind::Integer)
      field.kind = Field::Kind::Descriptor;
    else if (isStream && (parameter.kind == ParameterKind::OtherPointer ||
                          parameter.kind == ParameterKind::VoidPointer))
      field.kind = Field::Kind::Stream;
    else
      return fail("'{}' has the type {}, and '{}' needs {}", parameter.name,
                  parameter.typeName, constraint.text,
                  isStream ? "a FILE * or a descriptor" : "a C string");
    return field;
  }
  return std::nullopt;
}

} // namespace invivo
