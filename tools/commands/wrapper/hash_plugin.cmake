# Writes the SHA-256 of PLUGIN to OUTPUT, as C++.
file(SHA256 ${PLUGIN} hash)
file(WRITE ${OUTPUT} "const char *pluginHash() { return \"${hash}\"; }\n")
