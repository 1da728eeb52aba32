// Runs one snapshot's call again and again in this process, each time from the
// captured state. One for each process, used by its only thread.
#pragma once

#include "capture/image/queries/native_symbols.h"
#include "sandbox/diagnosis/diagnosis.h"
#include "sandbox/loading/boot.h"
#include "sandbox/loading/checkpoint.h"
#include "sandbox/loading/guest_memory.h"
#include "typesys/inputs/layout.h"
#include "typesys/inputs/limits.h"

namespace invivo::sandbox {

class Sandbox {
public:
  /// Both outlive this.
  Sandbox(const Image &image, const Snapshot &snapshot);

  /// What the guest needs of the address space.
  std::vector<AddressRange> ranges() const { return memory.ranges(); }

  /// First, and early. False if this process is using one of those addresses;
  /// another start of it will have others.
  Result<bool> reserveAddresses();

  /// For linking the code.
  static SandboxSymbols symbols();

  /// For a constant that is to be fuzzed where it is.
  void allowWrites(Address address) { memory.allowWrites(address); }

  /// Loads the memory and makes it the state that each execution starts from.
  Result<> start(const LinkedCode &linked, const Limits &limits);

  /// Undoes the last execution. Each one begins with that.
  void restore(const Checkpoint *next = nullptr);

  /// Going on needs metered code.
  void setUntil(const Until &until);
  /// So does this, which ends the call itself after so many steps; 0 for never.
  static void boundCall(std::uint64_t steps);
  /// As Continuation::weighsByTime, from now on.
  static void weighStepsByTime();

  /// With an empty layout, the captured call as it was. The result and the
  /// memory stay as the execution left them until the next one.
  const Execution &run(const Layout &layout,
                       const std::vector<FieldValue> &values);

  /// Runs a program from main until it first turns to one of the layout's
  /// files, or to its dialogue from that offset on. False if it never does.
  bool runToInput(const Layout &layout, const std::vector<FieldValue> &values,
                  std::size_t offset = 0);
  /// Where they can, later runs of that layout with the same command
  /// line start there. Returns the steps that they skip, or nothing.
  std::optional<std::uint64_t>
  addCheckpoint(const Layout &layout, const std::vector<FieldValue> &values);
  /// After that: more, further into this dialogue, for those that start like
  /// it.
  void addDeepCheckpoints(const Layout &layout,
                          const std::vector<FieldValue> &values);
  void dropCheckpoints();

  /// Another function, on the captured state. Nothing unless it returns.
  std::optional<std::uint64_t> call(Address function, std::uint64_t first,
                                    std::uint64_t second);

  /// Starts an execution of synthesized calls. False unless the captured call,
  /// where that is to come first, returns. It has the plan's time.
  bool beginCalls(bool makesCapturedCall);
  /// Goes on with that execution. False unless the function returns.
  bool callNext(Address function, std::uint64_t first, std::uint64_t second);

  /// As the last execution started.
  const Registers &givenRegisters() const { return registers; }

  /// Of the last execution, which faulted.
  Diagnosis diagnose() const;
  /// The field whose allocation in the last execution starts there, or null.
  const Field *fieldAt(const Layout &layout, Address address) const;

  /// Where the last execution's fields got their blocks; 0 for none.
  const std::vector<Address> &blocksOfFields() const { return fieldAddresses; }

  /// What the last execution's calls have returned for all but the last piece.
  const std::vector<Wide> &resultsOfPieces() const { return pieceResults; }

  /// The point's, down to its limit.
  AddressRange stack() const { return memory.stack(); }
  /// How much of that and of the spare stack the last execution has written.
  static std::uint64_t countStackBytes();

  const NativeSymbols &nativeSymbols() const { return native; }

  /// Memory that checked code may not use in the next executions. It ends on a
  /// granule.
  AddressRange forbidden;
  /// Unless it is empty, metered code notes pointers into this in the next
  /// executions, in place of those into the fuzzed buffers.
  AddressRange noted;
  /// Words of writable memory that the next executions start with instead.
  std::map<Address, std::uint64_t> replacedWords;
  /// The next executions may have up to four times the main thread's stack.
  bool hasSpareStack = false;
  /// Of the saved files. Their bytes may be changed, but not their sizes.
  std::deque<std::string> fileContents;

private:
  Result<> poisonMemory();
  void poisonAsHostDid();
  static AddressRange ownCodeAndTables();
  Result<> registerUnwindTables();
  Result<> runInitialisers();
  bool enter(Address function, std::uint64_t first, std::uint64_t second);
  bool setArguments(const Layout &layout,
                    const std::vector<FieldValue> &values);
  std::unique_ptr<Checkpoint>
  takeCheckpoint(const Layout &layout, const std::vector<FieldValue> &values,
                 std::size_t offset);
  const Checkpoint *findCheckpoint(const Layout &layout,
                                   const std::vector<FieldValue> &values) const;
  void runFrom(const Checkpoint &checkpoint, const Layout &layout,
               const std::vector<FieldValue> &values);
  void runInPieces(const Layout &layout, std::vector<FieldValue> values,
                   const std::vector<std::uint64_t> &pieces);

  const Image &image;
  const Snapshot &snapshot;
  NativeSymbols native;
  GuestMemory memory;
  LinkedCode code;
  std::vector<LinkedCode::Global> globals;
  std::vector<AddressRange> globalRanges;
  std::vector<AddressRange> threadLocals;
  std::vector<AddressRange> operatorNew;
  Address standardInput = 0;
  std::uint64_t wholeTimeout = 0;
  /// The JIT's own variables, which are not in the journal.
  std::vector<std::pair<Address, std::string>> initialValues;
  Registers registers{};
  std::vector<Address> fieldAddresses;
  /// The blocks of the first field's earlier pieces.
  std::vector<Address> pieceAddresses;
  std::vector<Wide> pieceResults;
  const Layout *layoutOfCheckpoints = nullptr;
  /// By command line, the earliest first; empty where none could be taken.
  std::map<std::string, std::vector<std::unique_ptr<Checkpoint>>, std::less<>>
      checkpoints;
  std::uint64_t checkpointBytes = 0;
  /// The last execution's, and the last that was taken.
  const Checkpoint *resumed = nullptr;
  const Checkpoint *newest = nullptr;
};

} // namespace invivo::sandbox
