// The guest in the middle of an execution, as its difference from the snapshot.
// Executions can go on from there, with frames that are live and yet checked.
#pragma once

#include "jit/code/linked_code.h"
#include "sandbox/kernel/system_calls.h"
#include "sandbox/memory/heap.h"

#include <memory>

namespace invivo::sandbox {

class Checkpoint {
public:
  /// After an execution that has ended as AtInput, on the real stack. Null if
  /// it has done what cannot be copied, such as to hide pages. It shares
  /// what it can with `earlier`, which may be null.
  static std::unique_ptr<Checkpoint> take(const LinkedCode &code,
                                          const Checkpoint *earlier);

  /// Whether the other has mapped the same, so that those pages can stay.
  bool sharesMappings(const Checkpoint *other) const {
    return other && other->mapped == mapped;
  }
  /// On the restored snapshot. False if there is no memory for it.
  bool apply() const;
  /// Then makes the system call again at which it was taken.
  void resume() const;

  std::uint64_t steps() const { return call.steps; }
  /// What it adds to this process's memory.
  std::uint64_t size = 0;
  /// The steps of a dialogue that lie before it.
  std::string played;
  /// A schedule could have led elsewhere by then.
  bool needsUsualOrder = false;

private:
  struct Piece {
    Address address = 0;
    std::string bytes;

    bool operator==(const Piece &) const = default;
  };
  using Pieces = std::vector<Piece>;

  /// What no execution changes without a system call.
  struct Mapped {
    /// The start, end and protection of each mapping.
    std::vector<std::array<Address, 3>> ranges;
    Pieces constant;

    bool operator==(const Mapped &) const = default;
  };

  void save(Pieces &pieces, AddressRange range);
  void saveBlocks();
  void saveShadow(AddressRange range);
  bool saveMappings(const Checkpoint *earlier);

  MadeSystemCall call{};
  Heap::Progress heapProgress;
  Address mappedEnd = 0;
  std::uint64_t fileDataSize = 0;
  std::vector<Refusal> refused;
  Places undefined;
  /// Of the journal; of our own records; and what needs those to be in place.
  Pieces pages;
  Pieces records;
  Pieces blocks;
  std::shared_ptr<const Mapped> mapped;
  Pieces writableMapped;
};

} // namespace invivo::sandbox
