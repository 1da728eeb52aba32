// Variables and labels as records beside the instructions, so that they never
// count as code. LLVM 18 has the records under other names, and none for
// labels; from 21 on there is no other form.
#pragma once

#include <llvm/Config/llvm-config.h>
#include <llvm/IR/DebugProgramInstruction.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#if LLVM_VERSION_MAJOR < 19
#include <llvm/Support/CommandLine.h>

extern llvm::cl::opt<bool> UseNewDbgInfoFormat;
#endif

namespace invivo {

/// For a module or a function that was just read.
template <class Code> void useDebugRecords([[maybe_unused]] Code &code) {
#if LLVM_VERSION_MAJOR < 19
  [[maybe_unused]] static const bool isOn = UseNewDbgInfoFormat = true;
  code.convertToNewDbgValues();
#elif LLVM_VERSION_MAJOR < 21
  code.setIsNewDbgInfoFormat(true);
#endif
}

#if LLVM_VERSION_MAJOR < 19

using VariableRecord = llvm::DPValue;

inline auto variablesAt(const llvm::Instruction &instruction) {
  return instruction.getDbgValueRange();
}

inline bool hasLabel(const llvm::Instruction &instruction) {
  return llvm::isa<llvm::DbgLabelInst>(instruction);
}

inline void dropRecords(llvm::Instruction &instruction) {
  instruction.dropDbgValues();
}

inline void declareBefore(VariableRecord &record, llvm::Value &home) {
  VariableRecord::createDPVDeclare(&home, record.getVariable(),
                                   record.getExpression(), record.getDebugLoc(),
                                   record);
}

#else

using VariableRecord = llvm::DbgVariableRecord;

inline auto variablesAt(const llvm::Instruction &instruction) {
  return llvm::filterDbgVars(instruction.getDbgRecordRange());
}

inline bool hasLabel(const llvm::Instruction &instruction) {
  return llvm::any_of(instruction.getDbgRecordRange(),
                      llvm::IsaPred<llvm::DbgLabelRecord>);
}

inline void dropRecords(llvm::Instruction &instruction) {
  instruction.dropDbgRecords();
}

inline void declareBefore(VariableRecord &record, llvm::Value &home) {
  VariableRecord::createDVRDeclare(&home, record.getVariable(),
                                   record.getExpression(), record.getDebugLoc(),
                                   record);
}

#endif

} // namespace invivo
