// What is known of one faulty execution of synthesized calls. It is a copy, as
// judging it takes further executions.
#pragma once

#include "tools/triage/judge/experiments.h"
#include "typesys/synthesis/precedents.h"

namespace invivo::worker {

/// One argument of a call that was made.
struct Passed {
  const synthesis::Driver &driver;
  const synthesis::Argument &argument;
  /// In the sequence, and among the call's arguments.
  std::size_t position;
  std::size_t index;
  synthesis::GivenValue given;

  /// The argument that gives its length or end, or null.
  const synthesis::Argument *limit() const {
    const auto found = std::ranges::find(driver.arguments, index,
                                         &synthesis::Argument::measured);
    return found == driver.arguments.end() ? nullptr : &*found;
  }
  bool hasLength() const {
    return argument.holder > synthesis::Argument::Holder::Pointer || limit();
  }
  /// A host has passed that number there, or null.
  bool hasPrecedent() const {
    return driver.precedents.contains(
        synthesis::precedentOfValue(index, given.isNull ? 0 : given.word));
  }
  std::string name() const {
    return fmt::format("'{}' of '{}'", argument.name, driver.function);
  }
};

struct SequenceCrash {
  /// Of the last execution. Both outlive this.
  SequenceCrash(Session &session, const Finding &finding);

  const synthesis::Driver &driverOf(const synthesis::MadeCall &call) const {
    return drivers.all[sequence.calls[call.position].driver];
  }
  const synthesis::Value &valueOf(const Passed &one) const {
    return sequence.calls[one.position].values[one.index];
  }
  const synthesis::MadeCall &lastCall() const {
    return transcript.calls.back();
  }
  bool isOfLastCall(const Passed &one) const {
    return one.position == lastCall().position;
  }
  /// The fault is at the block that was made for it.
  bool isAtFault(const Passed &one) const {
    return block && one.given.block.begin == block->range.begin;
  }

  bool isOnFreedBlock() const {
    return finding.kind == "heap-use-after-free" ||
           finding.kind == "double-free";
  }

  std::vector<const Passed *> objectsOf(const synthesis::MadeCall &call) const;
  /// The first object that the call gets, or `none`.
  std::uint32_t subjectOf(const synthesis::MadeCall &call) const;
  /// The calls before the last, less those that only lead to its object.
  std::vector<const synthesis::MadeCall *> earlierActions() const;

  /// Whether a host has made that call, with this in common.
  bool
  hasPrecedent(const synthesis::MadeCall &call,
               synthesis::Precedent synthesis::Circumstances::*aspect) const;

  /// The calls, with another value for that argument.
  synthesis::Sequence with(const Passed &one, synthesis::Value value) const;
  bool recurs(const synthesis::Sequence &changed) const;
  /// It faults, and not for lack of time or memory.
  bool goesWrong(const synthesis::Sequence &changed) const;
  /// It makes the last call, and that returns.
  bool endsWell(const synthesis::Sequence &changed) const;
  /// It makes the last call, and the library then stops with a message.
  bool stopsOnPurpose(const synthesis::Sequence &changed) const;
  /// It takes every way that `faulty` takes, and returns.
  bool getsThrough(const synthesis::Sequence &changed,
                   const synthesis::Sequence &faulty) const;
  /// Whether the same calls, with nothing changed but their data, take every
  /// way that the crash took and end well. Then the data is what is wrong.
  bool hasTwin() { return findTwin() != nullptr; }
  /// The data that it has otherwise, those of the last call first; or null.
  const Passed *findTwin();
  /// Whether an assertion fails on what a call has parsed: plain data
  /// do not lead there, and with one byte changed the calls go the same way up
  /// to it and end well.
  bool assertsOnParsed();
  /// It has a twin, and the fault is in memory that only the last call has had.
  /// Then nothing about its objects or the earlier calls excuses it.
  bool isOfDataAlone() { return isInOwnMemory && hasTwin(); }
  /// An index of the last call that is all that is wrong, in a function that
  /// turns other bad arguments down; or null.
  const Passed *findForgottenIndex();

  Session &session;
  const synthesis::Drivers &drivers;
  const synthesis::Sequence sequence;
  const synthesis::Transcript transcript;
  const Finding &finding;
  const bool isCorruption;
  /// The library has ended the process, and said why.
  const bool isDeliberate;
  const bool isWrite;
  const Address address;
  const std::uint64_t accessSize;
  /// The C library's function in which it was found, or empty.
  const std::string_view libcFunction;
  const std::optional<sandbox::BlockInfo> block;
  std::vector<Passed> passed;
  /// The fault is in the last call's data, its locals, or a block that it made.
  bool isInOwnMemory = false;

  /// The ID of the fault that such an index gives when it is far out of range.
  std::string cause;

private:
  /// In the last execution, which was of those calls.
  bool hasMadeLastCall(const synthesis::Sequence &changed) const;

  std::optional<const Passed *> twin;
  bool hasTriedIndexes = false;
  const Passed *forgottenIndex = nullptr;
};

} // namespace invivo::worker
