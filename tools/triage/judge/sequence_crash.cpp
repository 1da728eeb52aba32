#include "tools/triage/judge/sequence_crash.h"
#include "tools/triage/judge/reproducer.h"

namespace invivo::worker {

using namespace synthesis;

namespace {

/// The positions of the counters that an execution of the calls sets.
std::vector<std::size_t> waysOf(Session &session, const Sequence &sequence) {
  session.clearCounters();
  session.run(sequence);
  std::vector<std::size_t> ways;
  for (const AddressRange counters : session.feedback.counters())
    for (Address at = counters.begin; at < counters.end; ++at)
      if (*pointerAt(at) != 0)
        ways.push_back(at);
  std::ranges::sort(ways);
  return ways;
}

bool returnsBy(Session &session, const Sequence &sequence,
               const std::vector<std::size_t> &ways) {
  return std::ranges::includes(waysOf(session, sequence), ways) &&
         session.execution.ending == sandbox::Ending::Returned;
}

/// A little longer, shorter, and with one byte changed in a header or near the
/// end.
Texts neighboursOf(const std::string &bytes) {
  constexpr std::size_t header = 64;
  constexpr std::size_t nearEnd = 12;
  Texts near;
  for (const std::size_t more : {1, 2, 8, 64})
    for (const char filler :
         {bytes.empty() ? ' ' : bytes.back(), 'a', '\0', '\x80'})
      near.push_back(bytes + std::string(more, filler));
  for (std::size_t less = 1; less < bytes.size(); less *= 2)
    near.insert(near.end(),
                {bytes.substr(0, bytes.size() - less), bytes.substr(0, less)});
  for (std::size_t at = 0; at < bytes.size(); ++at)
    if (at < header || at + nearEnd >= bytes.size())
      for (const int byte : {1, bytes[at] - 1, (bytes[at] & 0xff) / 2})
        near.emplace_back(bytes)[at] = static_cast<char>(byte);
  return near;
}

bool hasStoppedOnPurpose(const Session &session) {
  return session.execution.hasFault(sandbox::Fault::Abort) &&
         session.execution.errorOutputSize > 0;
}

/// As a host's would be recorded.
History historyOf(const SequenceCrash &crash) {
  const Transcript &transcript = crash.transcript;
  const auto numberOfObject = [&](std::uint32_t object) -> std::uint32_t {
    return object == none
               ? none
               : std::ranges::find(transcript.objects,
                                   transcript.objects[object].address,
                                   &LiveObject::address) -
                     transcript.objects.begin();
  };
  History history;
  for (const MadeCall &call : transcript.calls) {
    HostCall &made = history.emplace_back(
        HostCall{{crash.sequence.calls[call.position].driver},
                 {},
                 numberOfObject(call.result)});
    for (const GivenValue &given :
         transcript.valuesOf(call, crash.driverOf(call)))
      made.objects.push_back(numberOfObject(given.object));
    if (call.hasFailed)
      made.failure = call.word;
  }
  return history;
}

} // namespace

SequenceCrash::SequenceCrash(Session &session, const Finding &finding)
    : session(session), drivers(session.drivers), sequence(session.sequence),
      transcript(session.caller->transcript), finding(finding),
      isCorruption(finding.isMemoryError),
      isDeliberate(hasStoppedOnPurpose(session) && !isCorruption),
      isWrite(session.execution.fault.access == sandbox::Access::Write),
      address(session.execution.fault.address),
      accessSize(session.execution.fault.size),
      libcFunction(session.execution.fault.function
                       ? session.execution.fault.function
                       : ""),
      block(session.sandbox.diagnose().block) {
  for (const MadeCall &call : transcript.calls) {
    const Driver &driver = driverOf(call);
    for (std::size_t i = 0; i < driver.arguments.size(); ++i)
      passed.push_back({driver, driver.arguments[i], call.position, i,
                        transcript.valuesOf(call, driver)[i]});
  }
  isInOwnMemory = session.sandbox.diagnose().variable ||
                  std::ranges::any_of(passed,
                                      [&](const Passed &one) {
                                        return isOfLastCall(one) &&
                                               one.argument.hasContent() &&
                                               isAtFault(one);
                                      }) ||
                  (block && block->ordinal > lastCall().earlierAllocations);
}

bool SequenceCrash::hasPrecedent(const MadeCall &call,
                                 Precedent Circumstances::*aspect) const {
  const std::vector<Circumstances> circumstances =
      circumstancesIn(drivers, historyOf(*this));
  return driverOf(call).precedents.contains(
      circumstances[&call - transcript.calls.data()].*aspect);
}

Sequence SequenceCrash::with(const Passed &one, Value value) const {
  Sequence changed = sequence;
  changed.calls[one.position].values[one.index] = std::move(value);
  return changed;
}

bool SequenceCrash::recurs(const Sequence &changed) const {
  return changed == sequence || recursIn(session, changed, finding);
}

bool SequenceCrash::goesWrong(const Sequence &changed) const {
  return session.run(changed).ending == sandbox::Ending::Faulted &&
         session.execution.fault.kind != sandbox::Fault::OutOfMemory &&
         session.execution.fault.kind != sandbox::Fault::Timeout;
}

bool SequenceCrash::hasMadeLastCall(const Sequence &changed) const {
  const auto &made = session.caller->transcript.calls;
  return !made.empty() && made.back().position + sequence.calls.size() ==
                              lastCall().position + changed.calls.size();
}

bool SequenceCrash::endsWell(const Sequence &changed) const {
  return session.run(changed).ending == sandbox::Ending::Returned &&
         hasMadeLastCall(changed);
}

bool SequenceCrash::stopsOnPurpose(const Sequence &changed) const {
  session.run(changed);
  return hasMadeLastCall(changed) && hasStoppedOnPurpose(session);
}

bool SequenceCrash::getsThrough(const Sequence &changed,
                                const Sequence &faulty) const {
  return returnsBy(session, changed, waysOf(session, faulty));
}

const Passed *SequenceCrash::findTwin() {
  if (twin || finding.kind == "timeout")
    return twin.value_or(nullptr);
  const std::vector<std::size_t> faulty = waysOf(session, sequence);
  const auto found =
      std::find_if(passed.rbegin(), passed.rend(), [&](const Passed &one) {
        return one.argument.hasContent() && !one.given.isNull &&
               std::ranges::any_of(
                   neighboursOf(
                       std::string(contentOf(one.argument, valueOf(one)))),
                   [&](const std::string &bytes) {
                     const Value other{valueOf(one).choice, bytes};
                     // With no data, a call may do nothing at all.
                     return !contentOf(one.argument, other).empty() &&
                            returnsBy(session, with(one, other), faulty);
                   });
      });
  return twin.emplace(found == passed.rend() ? nullptr : &*found);
}

bool SequenceCrash::assertsOnParsed() {
  // A check of an argument is done in fewer ways than these.
  constexpr std::size_t leastOfParser = 16;
  if (finding.kind != "abort")
    return false;
  const std::vector<std::size_t> faulty = waysOf(session, sequence);
  const auto countMissed = [&](const Sequence &changed) {
    std::vector<std::size_t> missed;
    std::ranges::set_difference(faulty, waysOf(session, changed),
                                std::back_inserter(missed));
    return missed.size();
  };
  for (const Passed &one : passed) {
    if (!one.argument.hasContent() || one.given.isNull)
      continue;
    if (const Sequence plain = with(one, plainValue(one.argument));
        recurs(plain) ||
        (isOfLastCall(one) && countMissed(plain) < leastOfParser))
      continue;
    constexpr std::size_t mostTried = 4096;
    const Value &value = valueOf(one);
    for (std::size_t at = 0; at < std::min(value.bytes.size(), mostTried);
         ++at) {
      Value changed = value;
      changed.bytes[at] = changed.bytes[at] == 'a' ? 'b' : 'a';
      // The failure itself is the one way that is not taken.
      if (countMissed(with(one, changed)) <= 1 &&
          endsWell(with(one, changed))) {
        twin = &one;
        return true;
      }
    }
  }
  return false;
}

std::vector<const Passed *>
SequenceCrash::objectsOf(const MadeCall &call) const {
  std::vector<const Passed *> objects;
  for (const Passed &one : passed)
    if (one.position == call.position &&
        one.argument.kind == Argument::Kind::Object && !one.given.isNull)
      objects.push_back(&one);
  return objects;
}

std::uint32_t SequenceCrash::subjectOf(const MadeCall &call) const {
  const auto objects = objectsOf(call);
  return objects.empty() ? none : objects.front()->given.object;
}

std::vector<const MadeCall *> SequenceCrash::earlierActions() const {
  std::set<std::size_t> givers;
  for (std::uint32_t at = subjectOf(lastCall()); at != none;
       at = transcript.objects[at].parent)
    if (transcript.objects[at].source == LiveObject::Source::Call)
      givers.insert(transcript.objects[at].index);
  std::vector<const MadeCall *> actions;
  for (std::size_t i = 0; i + 1 < transcript.calls.size(); ++i)
    if (!givers.contains(i))
      actions.push_back(&transcript.calls[i]);
  return actions;
}

bool recursIn(Session &session, const Sequence &sequence,
              const Finding &model) {
  if (model.isSilent())
    return Reproducer(session)
        .findLike(model, session.codec->encode(sequence))
        .has_value();
  session.run(sequence);
  const auto again = identifyFault(session);
  // Where the time runs out is chance.
  return again && (model.kind == "timeout" ? again->kind == model.kind
                                           : again->id == model.id);
}

} // namespace invivo::worker
