#include "tools/triage/judge/varied_runs.h"

#include "capture/collector/code/function_names.h"
#include "tools/triage/identity/hangs.h"
#include "tools/triage/judge/verdict.h"

namespace invivo::worker {
namespace {

using sandbox::SparedBytes;
using sandbox::Variation;

/// The least count up to `most` that is enough. More never hurts.
std::uint64_t findLeast(std::uint64_t most,
                        const std::function<bool(std::uint64_t)> &isEnough) {
  std::uint64_t least = 1;
  while (least < most)
    if (const std::uint64_t middle = least + (most - least) / 2;
        isEnough(middle))
      most = middle;
    else
      least = middle + 1;
  return least;
}

/// Data seldom holds an address of the process.
bool seemsStruct(const Session &session, AddressRange block) {
  constexpr std::uint64_t largestPlainStruct = 256;
  constexpr std::uint64_t mostWords = 512;
  return block.size() <= largestPlainStruct ||
         std::ranges::any_of(
             std::span(pointerAt<const Address>(alignUp(block.begin, 8)),
                       std::min(block.size() / 8 - 1, mostWords)),
             [&](Address word) {
               return session.heap.findNear(word) ||
                      session.snapshot.mappingAt(word);
             });
}

/// A few unwritten bytes of a struct are a member that was forgotten, and there
/// may be another. Any others are a buffer that was not filled, wherever it is
/// read.
SparedBytes spareAround(const Session &session, std::uint64_t offset) {
  constexpr std::uint64_t largestMember = 32;
  const sandbox::Variations::Origin &origin = session.variations.origin;
  const SparedBytes whole = {origin.place};
  // A large block has no pages once it is freed.
  if (origin.isCaptured() ||
      sandbox::largeBlockArea.contains(origin.block.begin) ||
      sandbox::hasProtectedPages() || !seemsStruct(session, origin.block))
    return whole;
  const std::uint8_t *bytes = pointerAt(origin.block.begin);
  SparedBytes run = {origin.place, offset, offset + 1};
  while (run.begin > 0 && bytes[run.begin - 1] == bytes[offset])
    --run.begin;
  while (run.end < origin.block.size() && bytes[run.end] == bytes[offset])
    ++run.end;
  return run.end - run.begin > largestMember ? whole : run;
}

const char *describeDecided(sandbox::Use use) {
  return use == sandbox::Use::Size       ? "a size"
         : use == sandbox::Use::Location ? "an address"
         : use == sandbox::Use::Branch   ? "a branch"
                                         : "a crash";
}

} // namespace

VariedRuns::VariedRuns(Session &session, Run run)
    : session(session), run(std::move(run)),
      nativeChecksLeft(std::exchange(session.nativeChecksLeft, 0)) {}

VariedRuns::VariedRuns(Session &session, std::optional<std::string_view> input)
    : VariedRuns(session, [&session, input](sandbox::Traps traps) {
        input ? session.run(*input, traps) : session.runUnchanged(traps);
      }) {}

VariedRuns::~VariedRuns() { session.nativeChecksLeft = nativeChecksLeft; }

bool VariedRuns::differs(const Variation &variation) {
  run({.variation = variation});
  return session.execution.hasFault(sandbox::Fault::Uninitialised);
}

std::optional<SparedBytes> VariedRuns::findOrigin() {
  const sandbox::Variations &variations = session.variations;
  const std::uint64_t position = variations.position;
  const Subject subject = session.traps.variation.subject;
  const auto isEnough = [&](std::uint64_t origins, std::uint64_t bytes) {
    return differs({subject, origins, bytes, position + 1}) &&
           variations.position == position;
  };
  const std::uint64_t origins =
      findLeast(variations.originCount, [&](std::uint64_t count) {
        return isEnough(count, Variation::all);
      });
  // An execution may not run the same twice.
  if (differs({subject, 0, 0, position + 1}) ||
      !isEnough(origins, Variation::all) || variations.origin.place == 0)
    return std::nullopt;
  const sandbox::Variations::Origin &origin = variations.origin;
  if (origin.block.size() == 0)
    return SparedBytes{origin.place};
  const std::uint64_t bytes =
      findLeast(origin.block.size(),
                [&](std::uint64_t count) { return isEnough(origins, count); });
  if (!isEnough(origins, Variation::all))
    return std::nullopt;
  session.execution.fault.address = origin.block.begin + bytes - 1;
  return spareAround(session, bytes - 1);
}

/// After an execution that has ended at a use: what to spare if that is no
/// fault. Otherwise it ends with the same execution.
std::optional<SparedBytes> VariedRuns::excuseUse() {
  constexpr int widestBitField = 6;
  const sandbox::Variations &variations = session.variations;
  const auto frames = session.stacks.read(session.execution.trace);
  const auto user = std::ranges::find_if(frames, &Frame::compiled);
  const bool isMeant = user != frames.end() &&
                       std::ranges::count((*user)->compiled->usersOfUnset,
                                          (*user)->function) > 0;
  // One that was written before the capture may have left its word as it was.
  const std::uint64_t bits = variations.differentBits;
  const bool mayBeBitField =
      !variations.unwritten.empty() &&
      std::countl_zero(bits) + std::countr_zero(bits) >= 64 - widestBitField;
  if (!isMeant && !mayBeBitField)
    return std::nullopt;
  const auto origin = findOrigin();
  if (isMeant || (origin && variations.origin.isCaptured()) ||
      !differs(Variation::brief(Subject::Memory)))
    return origin.value_or(SparedBytes());
  return std::nullopt;
}

/// Whether there is a use that is a fault. What is excused stays spared.
bool VariedRuns::findsUse(Subject subject, std::vector<SparedBytes> &excused) {
  constexpr unsigned mostExcuses = 64;
  for (unsigned i = 0; i < mostExcuses && differs(Variation::brief(subject));
       ++i) {
    const auto origin = subject == Subject::Memory ? excuseUse() : std::nullopt;
    if (!origin)
      return true;
    if (origin->place == 0)
      break;
    session.spared.push_back(*origin);
    excused.push_back(*origin);
  }
  return false;
}

/// Tests compare a result with the right one, so only the library's own
/// decisions count.
std::optional<Finding> VariedRuns::blameOperation(SparedBytes &origin) {
  const auto use = static_cast<sandbox::Use>(session.execution.fault.operation);
  const auto frames = session.stacks.read(session.execution.trace);
  const Frame *site = identityIn(session).chooseSite(frames);
  if (!site || site->owner != Frame::Owner::Library || frames.front()->isNative)
    return std::nullopt;
  decision =
      fmt::format("Its result decides {} in {} at {}:{}.", describeDecided(use),
                  qualifiedName(site->function), site->file, site->line);
  origin = findOrigin().value_or(SparedBytes());
  if (origin.place == 0)
    return std::nullopt;
  run({.undefined = origin.place});
  return session.execution.hasFault(sandbox::Fault::Undefined)
             ? identifyFault(session)
             : std::nullopt;
}

std::optional<Finding> VariedRuns::find(Subject subject,
                                        const Choice &isWanted) {
  constexpr unsigned mostUses = 8;
  std::vector<SparedBytes> kept = session.spared;
  for (unsigned i = 0;
       session.inspects && i < mostUses && findsUse(subject, kept); ++i) {
    SparedBytes origin;
    auto finding = subject == Subject::Memory ? identifyFault(session)
                                              : blameOperation(origin);
    if (finding && isWanted(*finding))
      return finding;
    if (subject == Subject::Memory && differs(Variation::brief(subject)))
      origin = findOrigin().value_or(SparedBytes());
    if (origin.place == 0)
      break;
    session.spared.push_back(origin);
  }
  session.spared = kept;
  return std::nullopt;
}

} // namespace invivo::worker
