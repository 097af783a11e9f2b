#!/bin/bash
# SPDX-License-Identifier: GPL-2.0-only
# test: quick=no
#
# cJSON, by CMake and the toolchain file, passes its own tests as tasks.
. "$(dirname "$0")/lib/ports.sh"

check "the source" copy_source cjson cjson
check "cmake" exits 0 "identification is Clang" cmake_tasks cjson build -DBUILD_SHARED_LIBS=OFF
check "make" make -C build
# It gives CTest paths and not targets, so CTest would not put "kgmp run" before them.
cd build/tests || exit
mapfile -t tests < <(ctest -N 2>/dev/null | sed -n 's/^ *Test *#[0-9]*: //p')
# shellcheck disable=SC2016 # The guest's shell expands it.
check "its tests end well" in_guest sh -ec 'for test; do kgmp run $test >>log; done' - "${tests[@]}"
check "all 18 report no failure" equal 18 "$(grep -c '^[1-9][0-9]* Tests 0 Failures' log)"
finish
