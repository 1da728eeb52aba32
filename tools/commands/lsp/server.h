// invivo lsp: a language server, on one thread.
#pragma once

#include "tools/commands/console/console.h"

namespace invivo::lsp {

/// The options are for its campaigns. Their images, output folder and code are
/// looked for where they are not given. Returns the exit status.
int serve(const console::Invocation &given);

} // namespace invivo::lsp
