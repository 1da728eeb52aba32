// Makes the calls of a sequence, one after the other, in one execution.
#pragma once

#include "sandbox/sandbox.h"
#include "sandbox/synthesis/live_objects.h"
#include <functional>

namespace invivo::sandbox {

class Caller {
public:
  /// The first two outlive this. `entries` are those of the drivers' code.
  Caller(Sandbox &sandbox, const synthesis::Drivers &drivers,
         std::vector<Address> entries);

  /// A call for which there is no object is left out. The sequence ends with
  /// the first that does not return.
  const Execution &run(const synthesis::Sequence &sequence);

  /// If set, it gets the position of each call before that is read.
  std::function<void(std::uint32_t)> beforeCall;

  /// Of the last execution.
  synthesis::Transcript transcript;
  LiveObjects objects;

private:
  enum class Outcome : std::uint8_t { Ready, LeftOut, Failed };

  Outcome prepare(const synthesis::Call &call);
  Outcome chooseObject(const synthesis::Argument &argument,
                       const synthesis::Value &value,
                       synthesis::GivenValue &given);
  bool makeValue(const synthesis::Argument &argument,
                 const synthesis::Value &value, synthesis::GivenValue &given);
  bool makeFile(const synthesis::Argument &argument,
                const synthesis::Value &value, synthesis::GivenValue &given);
  bool pass(const synthesis::Argument &argument, const synthesis::Value &value,
            synthesis::GivenValue &given);
  bool makeCall(const synthesis::Call &call);
  /// Whether the sequence can go on.
  bool takeResults(const synthesis::Driver &driver);

  Sandbox &sandbox;
  const synthesis::Drivers &drivers;
  const std::vector<Address> entries;
  DriverWords words{};
  /// The objects of the current call.
  std::vector<std::uint32_t> passed;
};

} // namespace invivo::sandbox
