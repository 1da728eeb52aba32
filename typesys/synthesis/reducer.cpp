#include "typesys/synthesis/reducer.h"

#include "typesys/inputs/minimiser.h"

namespace invivo::synthesis {

using Kind = Argument::Kind;

bool Reducer::adopt(Sequence &sequence, Sequence changed) const {
  if (changed == sequence || !recurs(changed))
    return false;
  sequence = std::move(changed);
  return true;
}

void Reducer::dropCalls(Sequence &sequence) const {
  // Objects are chosen by age, so those after a dropped call may shift.
  const auto withChoices = [&](Sequence changed, std::size_t from, auto shift) {
    for (; from < changed.calls.size(); ++from) {
      Call &call = changed.calls[from];
      for (std::size_t i = 0; i < call.values.size(); ++i)
        if (std::uint8_t &choice = call.values[i].choice;
            drivers.all[call.driver].arguments[i].kind == Kind::Object &&
            choice != Value::null)
          choice = std::clamp(shift(choice), 0, Value::null - 1);
    }
    return changed;
  };
  for (std::size_t i = sequence.calls.size(); i-- > 1;) {
    Sequence shorter = sequence;
    shorter.calls.erase(shorter.calls.begin() +
                        static_cast<std::ptrdiff_t>(i - 1));
    const std::array tries = {
        shorter, withChoices(shorter, i - 1, [](int old) { return old - 1; }),
        withChoices(shorter, i - 1, [](int) { return 0; }),
        // An object that the call has ended is then one more to choose from.
        withChoices(shorter, i - 1, [](int old) { return old + 1; })};
    for (const Sequence &one : tries)
      if ((&one == tries.data() || one != shorter) && adopt(sequence, one))
        break;
  }
  adopt(sequence, {false, sequence.calls});
}

void Reducer::simplify(Sequence &sequence) const {
  for (Sequence before; before != sequence;) {
    before = sequence;
    dropCalls(sequence);
    for (std::size_t at = 0; at < sequence.calls.size(); ++at) {
      Sequence withMemory = sequence;
      withMemory.calls[at].failingAllocation = 0;
      adopt(sequence, std::move(withMemory));
      const Driver &driver = drivers.all[sequence.calls[at].driver];
      for (std::size_t i = 0; i < driver.arguments.size(); ++i) {
        const auto adoptValue = [&](Value value) {
          Sequence changed = sequence;
          changed.calls[at].values[i] = std::move(value);
          return adopt(sequence, std::move(changed));
        };
        const Argument &argument = driver.arguments[i];
        const Value value = sequence.calls[at].values[i];
        if (!argument.isChosen() || value == plainValue(argument) ||
            adoptValue(plainValue(argument)))
          continue;
        adoptValue(argument.kind == Kind::Number ? valueOfNumber(0)
                                                 : Value{0, value.bytes});
      }
    }
  }
}

void Reducer::shorten(Sequence &sequence,
                      const std::function<bool()> &isSpent) const {
  const Layout layout(1);
  for (Call &call : sequence.calls)
    for (std::size_t i = 0; i < call.values.size(); ++i) {
      const Argument &argument = drivers.all[call.driver].arguments[i];
      if (!argument.hasContent() || call.values[i] == plainValue(argument))
        continue;
      std::string &bytes = call.values[i].bytes;
      const std::vector<std::string> given = {bytes};
      const auto recursWith = [&](const std::string &shorter) {
        bytes = shorter;
        return recurs(sequence);
      };
      bytes = Minimiser{layout, given, recursWith, isSpent}.smallest(given[0]);
    }
}

} // namespace invivo::synthesis
