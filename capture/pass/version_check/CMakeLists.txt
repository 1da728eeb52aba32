# What Clang loads before the plugin. It links nothing of LLVM's.
invivo_folder(MODULE invivo_version_check RESTRICTED LINKS ${CMAKE_DL_LIBS})
