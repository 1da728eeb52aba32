// Tells an index that a function has forgotten to check from one that it leaves
// to its callers.
#include "tools/triage/judge/sequence_crash.h"

namespace invivo::worker {
namespace {

using namespace synthesis;

/// For one number of the last call.
class IndexTrial {
public:
  IndexTrial(const SequenceCrash &crash, const Passed &index)
      : crash(crash), index(index) {}

  /// The ID of the fault that it gives when it is far out of range, if it is
  /// forgotten.
  std::optional<std::string> findCause() && {
    // This fault depends on it, and is no other one in the same function.
    if (addressAt(index.given.word == 0 ? 1 : 0) == crash.address)
      return std::nullopt;
    if (!addressAt(far) && index.argument.format.isSigned)
      far = -far;
    const auto next = addressAt(far + 1);
    const auto first = addressAt(far);
    const auto there = identifyFault(crash.session);
    if (!first || !next || !there)
      return std::nullopt;
    const bool isOffset = *next > *first && *next - *first <= pageSize;
    const auto edge = findEdge();
    // A list is walked to its end, so that every bad index has one address. So
    // has every value of a mode, but that needs no more than 0 and 1.
    const bool isPosition = edge > 1 && crash.earlierActions().empty();
    const auto own = static_cast<std::int64_t>(index.given.word);
    if (!(isOffset || isPosition) || countsObjects(isOffset ? far : *edge) ||
        // Beyond the stack, a far address is not known.
        (own > 2 && countsObjects(own)) || hitsArgument(edge))
      return std::nullopt;
    // With a second object, it may be no index into what the siblings take.
    const bool isLikeSiblings = index.argument.isCheckedBySiblings &&
                                crash.objectsOf(crash.lastCall()).size() == 1;
    if (isLikeSiblings || checksItsObject() ||
        (isOffset && edge && checksOtherEnd()))
      return there->id;
    return std::nullopt;
  }

private:
  Sequence with(std::int64_t value) const {
    return crash.with(index, valueOfNumber(value));
  }

  /// Of its fault, if it has one.
  std::optional<Address> addressAt(std::int64_t value) const {
    if (!crash.goesWrong(with(value)))
      return std::nullopt;
    return crash.session.execution.fault.address;
  }

  /// Whether that bad value leads into an array that starts at an object of the
  /// call. Only the caller knows how long that is.
  bool countsObjects(std::int64_t value) const {
    const Address address = addressAt(value).value_or(0);
    return std::ranges::any_of(
        crash.objectsOf(crash.lastCall()), [&](const Passed *one) {
          const std::uint64_t size =
              crash.drivers.types[one->argument.type].size;
          // A count leads to the element in front of an index's.
          return address - (value - 1) * size - one->given.word < 2 * size;
        });
  }

  /// Where it leaves its range on the way to `far`, if 0 is in that.
  std::optional<std::int64_t> findEdge() const {
    if (!crash.endsWell(with(0)))
      return std::nullopt;
    std::int64_t good = 0;
    std::int64_t bad = far < 0 ? -1 : 1;
    while (std::abs(bad) < std::abs(far) && !addressAt(bad))
      good = std::exchange(bad, 2 * bad);
    while (std::abs(bad - good) > 1) {
      const std::int64_t middle = (good + bad) / 2;
      (addressAt(middle) ? bad : good) = middle;
    }
    return bad;
  }

  /// Whether it leads into a block of the caller's. Further out, it may hit one
  /// by chance.
  bool hitsArgument(std::optional<std::int64_t> edge) const {
    if (!crash.goesWrong(edge ? with(*edge) : crash.sequence))
      return true;
    const SequenceCrash nearest(crash.session, crash.finding);
    return std::ranges::any_of(nearest.passed, [&](const Passed &one) {
      return nearest.isAtFault(one);
    });
  }

  /// The same call on null, on other objects, and on its own as it first was.
  bool checksItsObject() const {
    constexpr std::uint8_t mostObjects = 8;
    std::vector<Sequence> others(mostObjects + 2, with(far));
    const std::size_t subject =
        crash.objectsOf(crash.lastCall()).front()->index;
    for (std::uint8_t other = 0; other <= mostObjects; ++other)
      others[other].calls[index.position].values[subject].choice =
          other == mostObjects ? Value::null : other;
    for (auto actions = crash.earlierActions(); !actions.empty();
         actions.pop_back())
      others.back().calls.erase(others.back().calls.begin() +
                                actions.back()->position);
    return std::ranges::any_of(others, [&](const Sequence &other) {
      return crash.endsWell(other) || crash.stopsOnPurpose(other);
    });
  }

  /// A negative one may well have a meaning, such as the last, so only the
  /// upper bound shows a check.
  bool checksOtherEnd() const {
    return far < 0 && crash.endsWell(with(-far)) &&
           crash.endsWell(with(-far / 2));
  }

  const SequenceCrash &crash;
  const Passed &index;
  std::int64_t far = static_cast<std::int64_t>(
      std::min<Wide>(1 << 28, index.argument.format.most() - 1));
};

} // namespace

const Passed *SequenceCrash::findForgottenIndex() {
  if (std::exchange(hasTriedIndexes, true) ||
      !(isCorruption || finding.kind == "segv" || finding.isUninitialised()) ||
      objectsOf(lastCall()).empty())
    return forgottenIndex;
  for (const Passed &one : passed) {
    if (!isOfLastCall(one) || one.argument.kind != Argument::Kind::Number ||
        !one.argument.valueNames.empty() || one.argument.format.isFloat ||
        one.given.isNull)
      continue;
    if (auto id = IndexTrial(*this, one).findCause()) {
      cause = std::move(*id);
      return forgottenIndex = &one;
    }
  }
  return nullptr;
}

} // namespace invivo::worker
