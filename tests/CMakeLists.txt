find_package(GTest CONFIG REQUIRED)

# One binary for all folders: linking and loading cost more than the tests themselves.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(reckon_tests ${sources})
target_include_directories(reckon_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(reckon_tests PRIVATE -O0)
target_link_libraries(reckon_tests PRIVATE reckon reckon_internal hwy::hwy GTest::gmock GTest::gtest_main)
target_compile_definitions(reckon_tests PRIVATE RECKON_COMMAND="$<TARGET_FILE:reckon_cli>"
                                                RECKON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
reckon_precompile(reckon_tests <fmt/format.h> <gmock/gmock.h>)
add_dependencies(reckon_tests reckon_cli)

add_test(NAME reckon_tests COMMAND reckon_tests --gtest_brief=1)

# Each C++ block of the library's page becomes a program, docs_example_N, which cli/docs_test.cc runs.
set(page ${PROJECT_SOURCE_DIR}/docs/library.md)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page})
file(READ ${page} rest)
set(count 0)
while(rest MATCHES "```cpp\n([^`]*)```(.*)")
  set(code "${CMAKE_MATCH_1}")
  set(rest "${CMAKE_MATCH_2}")
  file(CONFIGURE OUTPUT docs_example_${count}.cc CONTENT "@code@" @ONLY)
  add_executable(docs_example_${count} ${CMAKE_CURRENT_BINARY_DIR}/docs_example_${count}.cc)
  target_compile_options(docs_example_${count} PRIVATE -O0)
  target_link_libraries(docs_example_${count} PRIVATE reckon::reckon)
  add_dependencies(reckon_tests docs_example_${count})
  math(EXPR count "${count} + 1")
endwhile()
