# What an installation has beside the programs, and the Debian package. No file
# holds the prefix, so that the tree can be moved.
include(CMakePackageConfigHelpers)

foreach(name invivo-ci invivo-slurm)
  configure_file(../recipes/${name} ${PROJECT_BINARY_DIR}/bin/${name} COPYONLY)
  install(PROGRAMS ../recipes/${name} DESTINATION bin)
endforeach()
install(FILES ../recipes/github.yml ../recipes/gitlab-ci.yml
        DESTINATION ${CMAKE_INSTALL_DATADIR}/invivo)

install(EXPORT invivo NAMESPACE invivo:: FILE invivo-targets.cmake
        DESTINATION lib/cmake/invivo)
# Every release serves what was written for an earlier one.
write_basic_package_version_file(invivo-config-version.cmake
                                 COMPATIBILITY AnyNewerVersion)
install(FILES invivo-config.cmake
              ${CMAKE_CURRENT_BINARY_DIR}/invivo-config-version.cmake
        DESTINATION lib/cmake/invivo)
configure_file(invivo.pc.in invivo.pc @ONLY)
install(FILES ${CMAKE_CURRENT_BINARY_DIR}/invivo.pc DESTINATION lib/pkgconfig)

foreach(name invivo invivo-capture invivo-jit-fuzz)
  install(FILES completion.bash RENAME ${name}
          DESTINATION ${CMAKE_INSTALL_DATADIR}/bash-completion/completions)
endforeach()
install(FILES completion.zsh RENAME _invivo
        DESTINATION ${CMAKE_INSTALL_DATADIR}/zsh/site-functions)

# A page says what --help does, so the two cannot differ.
find_program(HELP2MAN help2man)
if(HELP2MAN)
  set(man ${PROJECT_BINARY_DIR}/share/man/man1)
  add_custom_command(OUTPUT ${man}/invivo.1
    COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/make-man-pages ${PROJECT_BINARY_DIR}/bin
            ${man} ${PROJECT_VERSION}
    DEPENDS make-man-pages invivo-cc.1 common.man invivo invivo-capture
            invivo-jit-fuzz ../recipes/invivo-ci ../recipes/invivo-slurm
    VERBATIM)
  add_custom_target(invivo_man_pages ALL DEPENDS ${man}/invivo.1)
  install(DIRECTORY ${man} TYPE MAN)
else()
  message(WARNING "There will be no man pages; install help2man for them")
endif()
install(FILES ${PROJECT_SOURCE_DIR}/README.md ${PROJECT_SOURCE_DIR}/CHANGELOG.md
        TYPE DOC)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs TYPE DOC)
# What the manual's links lead to.
foreach(name capture/image/activity.h capture/image/records.h capture/image/seeds.h capture/image/snapshot.h
        capture/image/surroundings.h capture/objects/file_table.h
        jit/waypoints/domains jit/waypoints/include tools/demo tools/recipes
        capture/image/project.h sandbox/checks/libc/described.cpp
        typesys/types/source_notes.h tools/model/rules.def
        test/bench/verdicts/labels.txt
        typesys/synthesis/drivers.h typesys/synthesis/precedents.h
        tools/model/crash.h tools/cmake/folders.cmake
        tools/model/options/options.def sandbox/memory/page_journal.h
        sandbox/loading/checkpoint.h jit/passes/comparisons.cpp
        sandbox/search/checksums.h sandbox/guest/variations.h
        tools/triage/judge/varied_runs.cpp
        sandbox/guest/switch.S sandbox/unwinding.cpp)
  cmake_path(GET name PARENT_PATH folder)
  if(IS_DIRECTORY ${PROJECT_SOURCE_DIR}/${name})
    install(DIRECTORY ${PROJECT_SOURCE_DIR}/${name} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
  else()
    install(FILES ${PROJECT_SOURCE_DIR}/${name} DESTINATION ${CMAKE_INSTALL_DOCDIR}/${folder})
  endif()
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The invivo project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY
    "fuzzes C and C++ libraries without a fuzz driver")
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
"It saves a real program at its calls into a library, and repeats those calls
with mutated arguments under libFuzzer and AddressSanitizer's checks.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION devel)
# The libraries come from dpkg-shlibdeps, which misses LLVM's behind its search
# path. The wrappers run Clang, and the sanitizer's headers are for code that
# poisons memory by hand.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "clang-${LLVM_VERSION_MAJOR}, libllvm${LLVM_VERSION_MAJOR}")
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "libclang-rt-${LLVM_VERSION_MAJOR}-dev")
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "gdb (>= 12), git, slurm-client")
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
set(CPACK_OUTPUT_FILE_PREFIX ${PROJECT_BINARY_DIR})
include(CPack)
