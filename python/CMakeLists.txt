# The extension module `_reckon`, on which the package in reckon/ is written.
find_package(Python 3.12 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
                OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS bindings/*.cc)
nanobind_add_module(reckon_extension NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
set_target_properties(reckon_extension PROPERTIES OUTPUT_NAME _reckon LIBRARY_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
# It only passes calls on, and is slow to optimize.
target_compile_options(reckon_extension PRIVATE -O1)
target_link_libraries(reckon_extension PRIVATE reckon::reckon)
reckon_precompile(reckon_extension <nanobind/nanobind.h>)
set_target_properties(nanobind-static PROPERTIES COMPILE_WARNING_AS_ERROR OFF EXPORT_COMPILE_COMMANDS OFF)

# The module, and the stub that mypy checks the package against.
nanobind_add_stub(reckon_python MODULE _reckon OUTPUT _reckon.pyi PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR}
                  PATTERN_FILE ${CMAKE_CURRENT_SOURCE_DIR}/bindings/stub.patterns DEPENDS reckon_extension)

# Compiling the package takes a third of its import, and Python may have been told not to keep the result.
file(GLOB_RECURSE package CONFIGURE_DEPENDS reckon/*.py)
add_custom_command(OUTPUT bytecode.stamp DEPENDS ${package}
                   COMMAND ${Python_EXECUTABLE} -m compileall -q ${CMAKE_CURRENT_SOURCE_DIR}/reckon
                   COMMAND ${CMAKE_COMMAND} -E touch bytecode.stamp)
add_custom_target(reckon_bytecode DEPENDS bytecode.stamp)
add_dependencies(reckon_python reckon_bytecode)

# Where this Python looks for packages, under its prefix.
set(site_packages lib/python${Python_VERSION_MAJOR}.${Python_VERSION_MINOR}/site-packages PARENT_SCOPE)

if(RECKON_BUILD_TESTS)
  add_test(NAME python_tests COMMAND ${Python_EXECUTABLE} -m pytest -q -p no:cacheprovider ${CMAKE_CURRENT_SOURCE_DIR}/tests)
  set_tests_properties(python_tests PROPERTIES ENVIRONMENT
                       "PYTHONNOUSERSITE=1;PYTHONPATH=${CMAKE_CURRENT_SOURCE_DIR}:${CMAKE_CURRENT_BINARY_DIR}")
endif()
