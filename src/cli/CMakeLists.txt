find_package(CLI11 CONFIG REQUIRED)

# CLI11 is slow to optimize, and runs once.
set(unoptimized arguments.cc completion.cc)
set_source_files_properties(${unoptimized} PROPERTIES COMPILE_OPTIONS -O0)

file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.cc)
# The linker keeps the first copy of an inline function, and that must not be an unoptimized one.
list(REMOVE_ITEM sources ${unoptimized})
add_executable(reckon_cli ${sources} ${unoptimized})
set_target_properties(reckon_cli PROPERTIES OUTPUT_NAME reckon)
target_link_libraries(reckon_cli PRIVATE reckon::reckon reckon_internal CLI11::CLI11)

get_property(components GLOBAL PROPERTY RECKON_COMPONENTS)
list(JOIN components ", " components)
set_source_files_properties(version_text.cc PROPERTIES COMPILE_DEFINITIONS RECKON_COMPONENTS="${components}")
