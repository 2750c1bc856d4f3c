# The examples see only the public headers, as a user's program does.
add_library(example_support OBJECT support/plot.cc)
target_include_directories(example_support PUBLIC ${CMAKE_CURRENT_SOURCE_DIR})
target_compile_options(example_support PUBLIC -O0)

add_custom_target(examples)
file(GLOB sources CONFIGURE_DEPENDS *.cc)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM name)
  add_executable(example_${name} ${source})
  target_link_libraries(example_${name} PRIVATE reckon::reckon example_support)
  add_dependencies(examples example_${name})
endforeach()

add_test(NAME examples COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/support/run_all.sh ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}
                               ${CMAKE_CURRENT_BINARY_DIR}/runs)
