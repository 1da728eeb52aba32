// Faults that come of moving a fuzzed buffer out of the host's own.
#include "tools/triage/judge/experiments.h"

#include "capture/image/queries/snapshot_call.h"
#include "sandbox/memory/address_space.h"
#include "sandbox/memory/shadow.h"
#include "typesys/inputs/captured_fields.h"

#include <sys/mman.h>

namespace invivo::worker {
namespace {

using sandbox::Ending;
using sandbox::Fault;

/// Where the host has the bytes of a fuzzed argument; empty for other kinds.
AddressRange originalOf(const Session &session, std::size_t field) {
  const Field &argument = session.plan.layout[field];
  if (!argument.isInMemory() || argument.storage != Field::Storage::Borrowed)
    return {};
  const Address start =
      capturedStart(argument, SnapshotCall(session.image, session.snapshot))
          .value_or(0);
  if (start == 0)
    return {};
  return {start,
          start + session.captured[field].size() + terminatorSize(argument)};
}

/// Whether the host mixes its own buffer with what came of the fuzzed one, as
/// when it reads a header in one call and the data in the next. No real run has
/// two versions of one buffer.
bool mixesVersions(Session &session, const std::string &input) {
  const sandbox::Diagnosis diagnosis = session.sandbox.diagnose();
  for (std::size_t i = 0; i < session.captured.size(); ++i) {
    const AddressRange original = originalOf(session, i);
    if (original.size() == 0)
      continue;
    // An overflow of the host's buffer means that an offset into the fuzzed
    // buffer was applied to it.
    if ((diagnosis.block && !diagnosis.block->isFreed &&
         diagnosis.block->range.contains(original.begin) &&
         diagnosis.kind == "heap-buffer-overflow") ||
        (diagnosis.global &&
         original.begin - diagnosis.global->address < diagnosis.global->size &&
         diagnosis.kind == "global-buffer-overflow"))
      return true;
    const AddressRange forbidden = {
        original.begin, alignUp(original.end, sandbox::shadowGranule)};
    session.sandbox.forbidden = forbidden;
    session.run(input);
    session.sandbox.forbidden = {};
    // A buffer that has been filled again holds the next input.
    const std::string &captured = session.captured[i];
    if (session.execution.hasFault(Fault::PoisonedAccess) &&
        session.execution.fault.access == sandbox::Access::Read &&
        forbidden.contains(session.sandbox.diagnose().address) &&
        captured == std::string_view(pointerAt<char>(original.begin),
                                     captured.size()) &&
        input != session.seed())
      return true;
  }
  return false;
}

/// The input with each field cut or filled up to its captured size. Of a longer
/// one, up to `skip` bytes are cut from the front.
std::string withCapturedSizes(const Session &session, const std::string &input,
                              std::size_t skip = 0) {
  std::vector<std::string> fields = session.captured;
  std::vector<FieldValue> values;
  decodeInput(session.plan.layout, input, session.captured, values);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const std::size_t room = fields[i].size();
    const std::size_t excess = std::max(values[i].bytes.size(), room) - room;
    values[i].bytes.copy(fields[i].data(), room, std::min(skip, excess));
  }
  return encodeInput(fields);
}

/// Whether the host applies its own length or address to a pointer into the
/// fuzzed buffer. Then the fault needs another size than the captured one, or
/// comes of moving the captured bytes alone.
bool mixesBounds(Session &session, const std::string &input,
                 const Finding &finding) {
  if (finding.kind == "heap-use-after-free" ||
      !isOnFuzzedBufferFromHost(session))
    return false;
  const auto recurs = [&](const std::string &variant) {
    session.run(variant);
    const auto again = identifyFault(session);
    return again && again->id == finding.id;
  };
  if (!recurs(withCapturedSizes(session, input)))
    return true;
  return recurs(session.seed());
}

/// Whether the fault is in a later call of the point, which has got a pointer
/// into that range.
bool getsPointerInto(Session &session, const std::string &input,
                     AddressRange range) {
  session.sandbox.noted = range;
  session.run(input);
  session.sandbox.noted = {};
  return isOnFuzzedBufferFromHost(session) && !session.overrunArgument() &&
         std::ranges::count(session.stacks.read(session.execution.trace),
                            session.point.linkageName, &Frame::function) > 0;
}

/// As the host's next record is, if it lies there.
bool isUsedUnchanged(Session &session, AddressRange range) {
  const Mapping *mapping = session.snapshot.mappingAt(range.begin);
  if (!mapping)
    return false;
  session.sandbox.forbidden = {
      range.begin,
      std::min(alignUp(range.end, sandbox::shadowGranule), mapping->range.end)};
  const bool isUsed = session.runUnchanged().hasFault(Fault::PoisonedAccess);
  session.sandbox.forbidden = {};
  return isUsed;
}

/// Whether the host calls the point again from beyond the end of its own data,
/// having moved on by as much as was used of the longer, fuzzed ones.
bool skipsPastOwnData(Session &session, const std::string &input) {
  const Texts fields = session.fieldsOf(input);
  for (std::size_t i = 0; i < fields.size(); ++i) {
    const AddressRange original = originalOf(session, i);
    if (original.size() == 0 || fields[i].size() <= original.size())
      continue;
    const Address end = original.begin + fields[i].size();
    const AddressRange beyond = {original.end + 1, end + 1};
    if (getsPointerInto(session, input, beyond) &&
        (getsPointerInto(session, input, {end, end + 1}) ||
         !isUsedUnchanged(session, beyond)))
      return true;
  }
  return false;
}

/// After an execution of the input.
bool mixesWithOriginal(Session &session, const std::string &input,
                       const Finding &finding) {
  if (!session.hasLeftCall())
    return false;
  // A fault that the unchanged call has too cannot come of two versions of the
  // buffer.
  session.runUnchanged();
  if (const auto real = identifyFault(session); real && real->id == finding.id)
    return false;
  session.run(input);
  if (mixesBounds(session, input, finding) || skipsPastOwnData(session, input))
    return true;
  session.run(input);
  return mixesVersions(session, input);
}

/// An index far beyond a fuzzed buffer hits other memory than it does beyond
/// the host's, and may go unseen there.
bool mayBeOffsetFromArgument(const sandbox::FaultDetails &fault) {
  constexpr std::uint64_t reach = 1ULL << 35;

  return fault.address > sandbox::smallBlockArea.begin - reach &&
         fault.address < sandbox::largeBlockArea.end && fault.size < reach;
}

/// A read-only buffer cannot be tried in place, as the linker may have merged
/// it with a constant that the library reads.
bool areOriginalsWritable(const Session &session) {
  for (std::size_t i = 0; i < session.captured.size(); ++i)
    if (const Mapping *mapping =
            session.snapshot.mappingAt(originalOf(session, i).begin);
        mapping && !(mapping->protection & PROT_WRITE))
      return false;
  return true;
}

/// Whether the captured bytes fail in a new block for another reason than its
/// size. That happens where a function finds an object from the address of its
/// argument.
bool failsOnceMoved(Session &session) {
  session.runUnchanged();
  if (identifyFault(session))
    return false;
  session.run(session.seed());
  if (!identifyFault(session))
    return false;
  const sandbox::Diagnosis diagnosis = session.sandbox.diagnose();
  return !session.overrunArgument() || !diagnosis.block ||
         diagnosis.address < diagnosis.block->range.begin;
}

/// For an input that is too long for the host's buffers: whether a part of it
/// has the same fault, but not once it is in them.
bool hasPartThatNeedsMove(Session &session, const std::string &input,
                          const Finding &finding) {
  constexpr std::size_t mostParts = 128;
  std::string last;
  for (std::size_t skip = 0; skip < input.size();
       skip += input.size() / mostParts + 1) {
    const std::string part = withCapturedSizes(session, input, skip);
    if (part == std::exchange(last, part))
      break;
    session.run(part);
    if (const auto moved = identifyFault(session);
        moved && moved->id == finding.id)
      return !session.overrunArgument() && session.runInOriginals(part) &&
             !identifyFault(session);
  }
  return false;
}

bool isSizeKnown(const Field &field) {
  return field.isGiven || field.kind == Field::Kind::String ||
         !field.ties.empty();
}

/// A fuzzed buffer is a new block, where a real run has the host's own.
std::optional<Assumption> tryOriginalBuffers(Suspect &crash) {
  Session &session = crash.session;
  const Finding &finding = crash.finding;
  if (!crash.input || finding.kind == "leak")
    return {};
  const std::string &input = *crash.input;
  const Field *overrun = session.overrunArgument();
  const bool mayBeFromMove =
      !session.hasLeftCall() &&
      !mayBeOffsetFromArgument(session.execution.fault) &&
      areOriginalsWritable(session);
  const bool hasCapturedSizes =
      std::ranges::all_of(session.lastValues(), [](const FieldValue &value) {
        return value.quantity == value.capturedQuantity;
      });
  // Within the call, the probes have already tried the captured bytes in a new
  // block.
  const bool isAfterCall =
      session.hasLeftCall() && finding.failingAllocation == 0;
  const bool isMixed = mixesWithOriginal(session, input, finding);
  const bool fits = session.runInOriginals(input);
  const auto there = fits ? identifyFault(session) : std::nullopt;
  // With the captured sizes, that is a run that the host could really have.
  if (there && there->isAt(finding) && (hasCapturedSizes || !isMixed)) {
    crash.remarks.emplace_back(
        "It also happens with these bytes in the host's own buffer.");
    return {};
  }
  if (isMixed)
    return Assumption::StaleBuffer;
  if (isAfterCall && failsOnceMoved(session))
    return Assumption::MovedBuffer;
  if (there || (!fits && (overrun || !mayBeFromMove ||
                          !hasPartThatNeedsMove(session, input, finding))))
    return {};
  if (!overrun)
    return mayBeFromMove ? std::optional(Assumption::MovedBuffer)
                         : std::nullopt;
  if (!isSizeKnown(*overrun))
    return Assumption::AssumedSize;
  crash.remarks.push_back(
      fmt::format("The host's own buffer has room after '{}', which hides "
                  "it. A caller need not give any.",
                  overrun->name));
  return {};
}

bool originalsShow(Suspect &crash, Assumption assumption) {
  if (!crash.ofOriginals)
    crash.ofOriginals.emplace(tryOriginalBuffers(crash));
  return *crash.ofOriginals == assumption;
}

} // namespace

Evidence mixesBuffers(Suspect &crash) {
  return evidenceIf(originalsShow(crash, Assumption::StaleBuffer));
}

Evidence needsMovedBuffer(Suspect &crash) {
  return evidenceIf(originalsShow(crash, Assumption::MovedBuffer));
}

Evidence passesAssumedSize(Suspect &crash) {
  Session &session = crash.session;
  const Field *overrun = session.overrunArgument();
  return evidenceIf(overrun && (originalsShow(crash, Assumption::AssumedSize) ||
                                hasOtherMeasure(crash, *overrun)),
                    overrun ? overrun->name : "");
}

} // namespace invivo::worker
