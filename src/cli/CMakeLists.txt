find_package(CLI11 CONFIG REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS *.cc)
# The linker keeps the first copy of an inline function, and that must not be an unoptimized one.
list(FILTER sources EXCLUDE REGEX "/arguments\\.cc$")
add_executable(reckon_cli ${sources} arguments.cc)
set_target_properties(reckon_cli PROPERTIES OUTPUT_NAME reckon)
target_link_libraries(reckon_cli PRIVATE reckon reckon_internal CLI11::CLI11)

# CLI11 is slow to optimize, and runs once.
set_source_files_properties(arguments.cc PROPERTIES COMPILE_OPTIONS -O0)
