# SPDX-License-Identifier: MIT
#
# Makes CMake 3.19 or later build a C project as tasks:
#   cmake -DCMAKE_TOOLCHAIN_FILE="$(kgmp cc -print-file-name=toolchain.cmake)" ...

# CMake's own rules for Linux turn shared libraries on, so it reads this file again after them.
set_property(GLOBAL PROPERTY TARGET_SUPPORTS_SHARED_LIBS FALSE)
if(CMAKE_C_COMPILER_LOADED)
  return()
endif()
set(CMAKE_USER_MAKE_RULES_OVERRIDE_C "${CMAKE_CURRENT_LIST_FILE}")

set(CMAKE_SYSTEM_NAME Linux)
set(CMAKE_SYSTEM_PROCESSOR bpf)

# This file is in lib/kgmp, under an installed prefix or under the build directory.
get_filename_component(kgmp_prefix "${CMAKE_CURRENT_LIST_DIR}/../.." ABSOLUTE)
find_program(KGMP_COMMAND kgmp PATHS "${kgmp_prefix}/bin" "${kgmp_prefix}"
  NO_DEFAULT_PATH NO_CMAKE_FIND_ROOT_PATH REQUIRED)
set(CMAKE_C_COMPILER "${KGMP_COMMAND}" cc)
set(CMAKE_CROSSCOMPILING_EMULATOR "${KGMP_COMMAND};run" CACHE STRING "What runs an image")

# Archives get no index. The link needs none, and the llvm-ar that CMake finds may be too old to
# read the objects.
set(CMAKE_C_ARCHIVE_CREATE "<CMAKE_AR> qcS <TARGET> <LINK_FLAGS> <OBJECTS>")
set(CMAKE_C_ARCHIVE_APPEND "<CMAKE_AR> qS <TARGET> <LINK_FLAGS> <OBJECTS>")
set(CMAKE_C_ARCHIVE_FINISH "")
find_program(CMAKE_AR ar NO_CMAKE_FIND_ROOT_PATH)

# The system's libraries are machine code. Add the prefixes of those that were built as tasks.
list(APPEND CMAKE_FIND_ROOT_PATH "${CMAKE_CURRENT_LIST_DIR}")
set(CMAKE_FIND_ROOT_PATH_MODE_PROGRAM NEVER)
set(CMAKE_FIND_ROOT_PATH_MODE_LIBRARY ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_INCLUDE ONLY)
set(CMAKE_FIND_ROOT_PATH_MODE_PACKAGE ONLY)
