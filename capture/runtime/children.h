// What the collector is told of a process's children.
#pragma once

namespace invivo::runtime {

/// From now on. For a process with code from invivo-cc.
void reportForks();

} // namespace invivo::runtime
