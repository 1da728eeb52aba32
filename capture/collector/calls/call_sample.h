// Of all the calls of one point, which to keep as snapshots and which as seeds.
//
// The first calls are kept whatever they are, as inference goes by what several
// agree on. A later call takes the place of one that repeats another, or else a
// new place, if it comes from another program or other callers, or finds
// another state.
#pragma once

#include "capture/collector/calls/seed_sample.h"
#include "capture/collector/process/process_memory.h"
#include "typesys/types/signature.h"

#include <set>

namespace invivo {

class CallSample {
public:
  struct Quota {
    /// Kept even if they are alike.
    std::size_t firstCalls = 1;
    std::size_t snapshots = 1;
    /// Beyond this many, snapshots are spread over the rest of the run.
    std::size_t eagerSnapshots = 1;
    /// Offers in a row from one program that may bring nothing.
    unsigned patience = 1;
  };

  struct Offer {
    /// The path of the process's executable.
    std::string program;
    protocol::Traits traits;
  };

  Quota quota;
  SeedSample seeds;

  /// Before the first offer.
  void setSignature(const Signature &signature);

  /// False once the program's calls have long brought nothing.
  bool wantsCalls(const std::string &program) const;
  /// Another run may have another input, so it gets a few calls in any case.
  void noteNewRun(const std::string &program);
  protocol::CallFilter filterFor(const std::string &program);
  /// For each offer, before the questions below.
  void note(const Offer &offer);

  bool wantsSnapshot(const Offer &offer) const;
  /// The call was wanted, but is not fit to be a snapshot.
  void noteRefusal(const Offer &offer, unsigned cost);
  /// Returns the number of the snapshot that this one replaces.
  std::optional<std::size_t> addSnapshot(Offer offer, std::size_t number,
                                         const Snapshot &snapshot,
                                         const ProcessMemory &memory);
  /// As SeedSample::add.
  std::uint64_t addSeed(const Offer &offer,
                        const std::vector<std::string> &fields);

  /// Their numbers, the most distinct first.
  std::vector<std::size_t> bestSnapshots() const;

private:
  enum class Novelty : std::uint8_t { None, State, Callers, Program };

  struct Kept {
    Offer offer;
    std::size_t number = 0;
  };

  struct InProgram {
    protocol::CallFilter filter;
    bool hasGlobals = false;
    /// For each half of a word of state, until it counts as noise.
    std::map<std::size_t, std::set<std::uint32_t>> values;
    unsigned idleOffers = 0;
    unsigned idleRuns = 0;
    unsigned refusals = 0;
    std::uint64_t effort = 0;
  };

  bool takesSnapshots(const InProgram &own) const;
  bool wantsEveryCall(const InProgram &own) const;
  /// Against the first `count` that are kept.
  Novelty noveltyOf(const Offer &offer, std::size_t count) const;
  /// An index in `kept`, which may be its size; nothing if it is not wanted.
  std::optional<std::size_t> placeFor(const Offer &offer) const;

  protocol::CallFilter commonFilter;
  std::map<std::string, InProgram> programs;
  std::set<std::pair<std::string, std::uint64_t>> contexts;
  std::vector<Kept> kept;
  unsigned refusals = 0;
};

} // namespace invivo
