find_package(GTest CONFIG REQUIRED)
include(GoogleTest)

# One binary for all folders: linking and loading cost more than the tests themselves.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cc)
add_executable(reckon_tests ${sources})
target_include_directories(reckon_tests PRIVATE ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(reckon_tests PRIVATE -O0)
target_link_libraries(reckon_tests PRIVATE reckon reckon_internal hwy::hwy GTest::gmock GTest::gtest_main)
target_compile_definitions(reckon_tests PRIVATE RECKON_COMMAND="$<TARGET_FILE:reckon_cli>"
                                                RECKON_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
add_dependencies(reckon_tests reckon_cli)

add_test(NAME reckon_tests COMMAND reckon_tests --gtest_brief=1)
