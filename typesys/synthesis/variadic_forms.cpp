#include "typesys/synthesis/variadic_forms.h"
#include "typesys/inputs/layout.h"

#include <algorithm>
#include <set>

namespace invivo::synthesis {
namespace {

using ExtraKind = KeyedCall::Extra::Kind;
using Form = std::vector<ExtraKind>;

constexpr std::uint32_t integerRegisters = 6;
constexpr std::uint32_t vectorRegisters = 8;

/// Such a constant most likely ends a list, which no other value would.
bool allEndAlike(const std::vector<KeyedCall> &calls) {
  std::set<std::optional<std::int64_t>> endings;
  for (const KeyedCall &call : calls)
    if (!call.extras.empty())
      endings.insert(call.extras.back().number);
  return endings.size() == 1 && *endings.begin();
}

std::uint32_t countTaken(const Driver &driver, Location::Kind kind) {
  std::uint32_t count = 0;
  for (const Argument &argument : driver.arguments)
    for (const Location location : {argument.location, argument.secondHalf})
      if (location.kind == kind)
        count = std::max(count, location.index + 1);
  return count;
}

/// Nothing where one argument may count the elements of another.
std::optional<Form> formOf(const KeyedCall &call, std::size_t freeRegisters) {
  Form form;
  for (const KeyedCall::Extra &extra : call.extras)
    form.push_back(extra.kind);
  const auto count = [&](ExtraKind kind) -> std::size_t {
    return std::ranges::count(form, kind);
  };
  if (form.size() > freeRegisters || count(ExtraKind::Other) > 0)
    return std::nullopt;
  // How many results a key has may depend on the object, and spare slots do no
  // harm.
  if (!form.empty() && count(ExtraKind::Slot) == form.size())
    return Form(freeRegisters, ExtraKind::Slot);
  if (count(ExtraKind::Slot) > 0 ||
      (count(ExtraKind::Text) > 0 && count(ExtraKind::Text) < form.size()))
    return std::nullopt;
  return form;
}

Argument argumentFor(ExtraKind kind) {
  Argument argument{.name = "value"};
  switch (kind) {
  case ExtraKind::Text:
    argument.kind = Argument::Kind::String;
    argument.typeName = "const char *";
    break;
  case ExtraKind::Slot:
    argument.kind = Argument::Kind::Storage;
    argument.typeName = "void *";
    argument.size = 2 * sizeof(Address);
    argument.isGuess = true;
    break;
  case ExtraKind::Int:
    argument.typeName = "int";
    argument.format = {.bits = 32, .isSigned = true};
    break;
  default:
    argument.typeName = kind == ExtraKind::Long ? "long" : "double";
    argument.format = {.isSigned = true, .isFloat = kind == ExtraKind::Double};
  }
  return argument;
}

Driver withForm(Driver driver, const Form &form) {
  Argument &key = driver.arguments.back();
  key.values.clear();
  key.valueNames.clear();
  for (const ExtraKind kind : form) {
    const auto where = kind == ExtraKind::Double
                           ? Location::Kind::VectorRegister
                           : Location::Kind::Register;
    Argument argument = argumentFor(kind);
    argument.location = {where, countTaken(driver, where)};
    driver.isSetter &= kind != ExtraKind::Slot;
    driver.arguments.push_back(std::move(argument));
  }
  return driver;
}

template <class T> bool addIfNew(std::vector<T> &items, const T &item) {
  const bool isNew = std::ranges::count(items, item) == 0;
  if (isNew)
    items.push_back(item);
  return isNew;
}

void addValues(Driver &driver, const Argument &declared,
               const KeyedCall &call) {
  Argument &key = driver.arguments[driver.keyPosition];
  const Wide number = key.format.numberOf(call.key);
  const auto word = static_cast<std::int64_t>(key.format.rawOf(number));
  const auto named = std::ranges::find(declared.values, word);
  if (addIfNew(key.values, word))
    key.valueNames.push_back(
        declared.valueNames.empty() || named == declared.values.end()
            ? formatNumber(key.format, number)
            : declared.valueNames[named - declared.values.begin()]);
  for (std::size_t i = 0; i < call.extras.size(); ++i) {
    Argument &argument = driver.arguments[driver.keyPosition + 1 + i];
    if (const KeyedCall::Extra &extra = call.extras[i]; extra.number)
      addIfNew(argument.values, *extra.number);
    else if (extra.kind == ExtraKind::Text)
      addIfNew(argument.texts, extra.text);
  }
}

} // namespace

std::vector<Driver> findForms(const Driver &named,
                              const std::vector<KeyedCall> &calls) {
  if (allEndAlike(calls) || countTaken(named, Location::Kind::Stack) > 0)
    return {};
  const std::size_t freeRegisters = std::min(
      integerRegisters - countTaken(named, Location::Kind::Register),
      vectorRegisters - countTaken(named, Location::Kind::VectorRegister));
  std::map<std::int64_t, std::set<Form>> formsOfKeys;
  for (const KeyedCall &call : calls)
    if (const auto form = formOf(call, freeRegisters))
      formsOfKeys[call.key].insert(*form);
  std::map<Form, Driver> byForm;
  for (const KeyedCall &call : calls)
    if (const auto form = formOf(call, freeRegisters);
        form && formsOfKeys[call.key].size() == 1) {
      if (!byForm.contains(*form))
        byForm[*form] = withForm(named, *form);
      addValues(byForm[*form], named.arguments.back(), call);
    }
  std::vector<Driver> drivers;
  drivers.reserve(byForm.size());
  for (auto &[form, driver] : byForm)
    drivers.push_back(std::move(driver));
  return drivers;
}

} // namespace invivo::synthesis
