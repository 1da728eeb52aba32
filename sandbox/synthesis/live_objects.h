// The objects that a sequence can use at each moment: the snapshot's roots,
// what its calls have given, and whatever the fields of those lead to.
//
// This runs between calls, outside the guest, where a bad address would end the
// worker. So it reads no memory that it has not seen to be live.
#pragma once

#include "typesys/synthesis/transcript.h"

#include <span>

namespace invivo::sandbox {

class LiveObjects {
public:
  /// Both outlive this. Objects are known by their index in `objects`.
  LiveObjects(const synthesis::Drivers &drivers,
              std::vector<synthesis::LiveObject> &objects);

  /// Once an execution has made the captured call, or is not going to.
  void start(bool followsCapturedCall, Address capturedResult);

  /// `none` unless a live object is at its address. `holders` are the other
  /// objects of the call that gave it.
  std::uint32_t add(synthesis::LiveObject object,
                    std::span<const std::uint32_t> holders);

  /// Among those that would do for the argument, beside the `others` of the
  /// same call. `none` if there is no such object.
  std::uint32_t choose(const synthesis::Argument &argument, std::uint8_t choice,
                       std::span<const std::uint32_t> others = {});

  /// Of that type within the object, which may be a base.
  Address addressAs(std::uint32_t object, std::uint32_t type) const;

  /// A call has returned. False if it has freed an object that another holds,
  /// after which nothing is safe.
  bool noteUse(std::uint32_t object, synthesis::Fate fate, std::uint32_t first);

  /// Its memory has not been freed.
  bool isLive(std::uint32_t object) const;

private:
  struct State {
    bool isRetired = false;
    /// Its first word, for a class with virtual functions.
    Address virtualTable = 0;
    /// The objects that may point to it.
    std::vector<std::uint32_t> holders;
  };

  bool makeLive(synthesis::LiveObject &object) const;
  std::uint32_t append(const synthesis::LiveObject &object);
  std::uint32_t adoptReached(std::uint32_t index);
  void followLinks(std::uint32_t index, std::uint32_t wanted);
  bool isUsable(std::uint32_t object) const;
  bool isRetiredAt(Address address) const;
  bool isHeld(std::uint32_t object) const;
  bool isAncestor(Address address, std::uint32_t object) const;

  const synthesis::Drivers &drivers;
  std::vector<synthesis::LiveObject> &objects;
  std::vector<State> states;
  const std::vector<std::vector<bool>> reachable;
  /// By type: some driver can use what it leads to.
  std::vector<bool> isUseful;
  std::unordered_map<Address, std::uint32_t> byVirtualTable;
  /// Of one search. A field's parent is an index here, and any other entry's is
  /// its own among `objects`.
  std::vector<synthesis::LiveObject> reached;
  std::vector<std::uint32_t> found;
};

} // namespace invivo::sandbox
