#include "registry.h"

const std::string &nameInOtherFile() { return registryName; }
