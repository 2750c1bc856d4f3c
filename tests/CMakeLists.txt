find_package(GTest CONFIG REQUIRED)

function(reckon_test_code name)
  target_include_directories(${name} PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE reckon reckon_internal ATen Crc32c::crc32c hwy::hwy GTest::gmock)
  target_compile_definitions(${name} PRIVATE RECKON_COMMAND="$<TARGET_FILE:reckon_cli>"
                                             RECKON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  reckon_precompile(${name} <fmt/format.h> <gmock/gmock.h>)
endfunction()

function(reckon_test_program name)
  add_executable(${name} ${ARGN})
  reckon_test_code(${name})
  target_link_libraries(${name} PRIVATE GTest::gtest_main)
  if(RECKON_SANITIZE)
    # support/allocations.cc replaces operator new, and so would that runtime.
    target_link_options(${name} PRIVATE -fno-sanitize-link-c++-runtime)
  endif()
  add_dependencies(${name} reckon_cli)
endfunction()

# One binary for all folders: linking and loading cost more than the tests themselves.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
list(FILTER sources EXCLUDE REGEX "/tests/(fuzz/|faults/preload/|saved_model/crafted_test)")
reckon_test_program(reckon_tests ${sources} fuzz/targets_test.cc)

# A part of reckon_tests that sees the generated messages.
function(reckon_protobuf_test_code name)
  add_library(${name} OBJECT ${ARGN})
  reckon_test_code(${name})
  target_include_directories(${name} SYSTEM PRIVATE ${PROJECT_BINARY_DIR}/generated)
  target_link_libraries(${name} PRIVATE protobuf::libprotobuf)
  target_link_libraries(reckon_tests PRIVATE ${name})
endfunction()
reckon_protobuf_test_code(reckon_crafted_tests saved_model/crafted_test.cc)

# The fuzzers' targets, which reckon_tests runs on their seeds.
file(GLOB fuzz_sources CONFIGURE_DEPENDS fuzz/*.cc)
list(FILTER fuzz_sources EXCLUDE REGEX "/(main|targets_test)\\.cc$")
reckon_protobuf_test_code(reckon_fuzz_targets ${fuzz_sources})

# For ./run fuzz. Only the preset `address` can link it.
add_executable(reckon_fuzz EXCLUDE_FROM_ALL fuzz/main.cc support/scratch.cc)
target_include_directories(reckon_fuzz PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(reckon_fuzz PRIVATE reckon reckon_internal reckon_fuzz_targets)
target_link_options(reckon_fuzz PRIVATE -fsanitize=fuzzer)

# Those in which threads meet, for ./run sanitize.
if(RECKON_SANITIZE STREQUAL thread)
  string(JOIN "|" threaded support/ cli/workspace base/thread_pool data/reading data/threads data/dataset data/stages
         checkpoint/background saved_model/predictor serve/ distribute/ cluster/ replicas/)
  list(FILTER sources INCLUDE REGEX "/tests/(${threaded})")
  reckon_test_program(reckon_thread_tests ${sources})
endif()

# Just those that a GPU matters to, for ./run gpu-check.
if(TARGET reckon_cuda)
  list(FILTER sources INCLUDE REGEX "/tests/(device/[^/]*|support/[^/]*|cli/workspace.cc)$")
  reckon_test_program(reckon_gpu_tests EXCLUDE_FROM_ALL ${sources})
endif()

# Those with several processes mostly wait, so they run beside the others.
set(waiting "Cluster*:Launch*:Replicas*:Serve*")
add_test(NAME reckon_tests COMMAND reckon_tests --gtest_brief=1 --gtest_filter=-${waiting}:Fault*)
add_test(NAME reckon_kill_tests COMMAND reckon_tests --gtest_brief=1 --gtest_filter=FaultKills*)
add_test(NAME reckon_fault_tests COMMAND reckon_tests --gtest_brief=1 --gtest_filter=Fault*-FaultKills*)
add_test(NAME reckon_process_tests COMMAND reckon_tests --gtest_brief=1 --gtest_filter=${waiting})

# The C++ in the docs becomes programs, which cli/docs_test.cc runs.
function(reckon_docs_program name code)
  file(CONFIGURE OUTPUT ${name}.cc CONTENT "@code@" @ONLY)
  add_executable(${name} ${CMAKE_CURRENT_BINARY_DIR}/${name}.cc)
  target_compile_options(${name} PRIVATE -O0)
  target_link_libraries(${name} PRIVATE reckon::reckon)
  add_dependencies(reckon_tests ${name})
endfunction()

# A program is the blocks up to one that has `main`: docs_PAGE_0, docs_PAGE_1, ...
foreach(page devices library guide migrating serving gpu tpu timeseries gan recommenders keyed profiling)
  set(path ${PROJECT_SOURCE_DIR}/docs/${page}.md)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${path})
  file(READ ${path} rest)
  set(count 0)
  while(rest MATCHES "```cpp\n([^`]*)```(.*)")
    string(APPEND program "${CMAKE_MATCH_1}")
    set(rest "${CMAKE_MATCH_2}")
    if(program MATCHES "\nint main\\(")
      reckon_docs_program(docs_${page}_${count} "${program}")
      math(EXPR count "${count} + 1")
      set(program "")
    endif()
  endwhile()
endforeach()

# The tests in faults/ preload this into the processes that they start.
add_library(reckon_injector MODULE faults/preload/injector.cc)
target_link_libraries(reckon_injector PRIVATE ${CMAKE_DL_LIBS})
set_source_files_properties(faults/harness.cc PROPERTIES COMPILE_DEFINITIONS RECKON_INJECTOR="$<TARGET_FILE:reckon_injector>")
add_dependencies(reckon_tests reckon_injector)
