// invivo lsp: a language server, on one thread and on the API alone.
#pragma once

#include <invivo/options.h>

namespace invivo::lsp {

/// `settings` are for its campaigns. Their images, output folder and code are
/// looked for where they are empty. Returns the exit status.
int serve(api::Excluding<api::CampaignOptions> settings);

} // namespace invivo::lsp
