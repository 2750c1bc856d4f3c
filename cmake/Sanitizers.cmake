# What the presets `address` and `thread` add to a build with Clang.
set(RECKON_SANITIZE "" CACHE STRING "Clang's sanitizers to build with, such as address,undefined or thread")
if(NOT RECKON_SANITIZE)
  return()
endif()

add_compile_options(-fsanitize=${RECKON_SANITIZE} -fno-omit-frame-pointer -Wno-unknown-warning-option)
add_link_options(-fsanitize=${RECKON_SANITIZE})
# An index past the end of a span often stays inside its buffer, where no sanitizer sees it.
add_compile_definitions(_GLIBCXX_ASSERTIONS)
# The libraries that we link were built by GCC, without sanitizers. Their headers must keep that layout and mangling.
add_compile_definitions(NDEBUG_SANITIZER)
add_compile_options(-fclang-abi-compat=17)
# Or ccache could not keep a precompiled header.
add_compile_options("SHELL:-Xclang -fno-pch-timestamp")

function(reckon_adapt_library_to_sanitizers)
  # A sanitizer's runtime is in the program, so the library cannot find its symbols while it is linked.
  get_target_property(options reckon LINK_OPTIONS)
  list(REMOVE_ITEM options LINKER:--no-undefined)
  set_target_properties(reckon PROPERTIES LINK_OPTIONS "${options}")

  # libFuzzer is guided by the branches of the layers that check input, and by what those that parse it compare.
  if(RECKON_SANITIZE MATCHES address)
    foreach(layer formats graph ops saved_model data distribute job serve)
      target_compile_options(reckon_${layer} PRIVATE -fsanitize-coverage=inline-8bit-counters,pc-table)
    endforeach()
    foreach(layer formats distribute serve)
      target_compile_options(reckon_${layer} PRIVATE -fsanitize-coverage=trace-cmp)
    endforeach()
  endif()

  # Under ThreadSanitizer, gRPC's headers ask for a function that a plain build of Abseil lacks.
  if(RECKON_SANITIZE STREQUAL thread AND TARGET reckon_grpc)
    target_compile_options(reckon_grpc PRIVATE -fno-sanitize=thread)
  endif()
endfunction()
cmake_language(DEFER CALL reckon_adapt_library_to_sanitizers)
