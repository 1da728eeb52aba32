// Lets code that talks to AddressSanitizer link and run without it.
#pragma once

namespace llvm {
class Module;
} // namespace llvm

namespace invivo {

/// After the bitcode is saved, so that the JIT still sees the calls. Manual
/// poisoning goes to the capture runtime if there is one; the other calls do
/// nothing. A file that is built with the real sanitizer is left alone.
void standInForSanitizerCalls(llvm::Module &module);

} // namespace invivo
