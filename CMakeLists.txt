cmake_minimum_required(VERSION 3.29)
if(SKBUILD)
  include(cmake/Wheel.cmake)
endif()
project(reckon VERSION 0.1.0 LANGUAGES CXX)

option(RECKON_BUILD_TESTS "Build the tests, examples and benchmarks" ${PROJECT_IS_TOP_LEVEL})

option(RECKON_BUILD_PYTHON "Build the extension module of the Python package" ${PROJECT_IS_TOP_LEVEL})

option(RECKON_INSTALL "Have cmake --install install Reckon" ${PROJECT_IS_TOP_LEVEL})

option(RECKON_UNITY_BUILD "Compile the library's sources in batches: a faster first build, and slower small changes" ON)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/lib)
set(CMAKE_LINK_DEPENDS_NO_SHARED ON)

# Options structs leave most fields to their defaults, so a missing initializer is no mistake.
add_compile_options(-Wall -Wextra -Wshadow=local -Wno-missing-field-initializers)
# Unoptimized kernels are of no use to someone who only named no build type.
add_compile_options($<$<CONFIG:>:-O2>)

# Settings that an enclosing project meant for its own targets, and that ours would not survive.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(CMAKE_COMPILE_WARNING_AS_ERROR OFF)
  set(CMAKE_CXX_VISIBILITY_PRESET default)
  set(CMAKE_DEBUG_POSTFIX "")
endif()

include(cmake/Dependencies.cmake)
include(cmake/Precompiled.cmake)
include(cmake/Sanitizers.cmake)
add_subdirectory(src)

if(RECKON_BUILD_TESTS)
  enable_testing()
  add_subdirectory(tests)
  add_subdirectory(bench)
  add_subdirectory(examples)
  add_subdirectory(parity)
endif()

if(RECKON_BUILD_PYTHON)
  add_subdirectory(python)
endif()

if(RECKON_INSTALL)
  include(cmake/Install.cmake)
endif()
