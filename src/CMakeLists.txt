add_library(reckon SHARED)
target_compile_features(reckon PUBLIC cxx_std_20)
target_include_directories(reckon PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
target_link_options(reckon PRIVATE LINKER:-Bsymbolic-functions LINKER:--no-undefined)
# Before 1.0, each minor version may break the ABI.
set_target_properties(reckon PROPERTIES SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})

# What a program links: the library, and the promise that its modules are built too.
add_library(reckon_with_modules INTERFACE)
add_library(reckon::reckon ALIAS reckon_with_modules)
target_link_libraries(reckon_with_modules INTERFACE reckon)

# What the library's own sources, the command and the tests compile against.
add_library(reckon_internal INTERFACE)
target_include_directories(reckon_internal INTERFACE ${PROJECT_SOURCE_DIR}/include ${CMAKE_CURRENT_SOURCE_DIR})
target_link_libraries(reckon_internal INTERFACE fmt::fmt Threads::Threads)

# A layer is a folder; the other arguments are the third parties that it may use.
function(reckon_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS ${name}/*.cc)
  add_library(reckon_${name} OBJECT ${sources})
  # A batch includes its sources, which GCC then takes for headers that have anonymous namespaces.
  set_target_properties(reckon_${name} PROPERTIES UNITY_BUILD ${RECKON_UNITY_BUILD} UNITY_BUILD_BATCH_SIZE 12)
  target_compile_options(reckon_${name} PRIVATE -fno-semantic-interposition $<$<BOOL:${RECKON_UNITY_BUILD}>:-Wno-subobject-linkage>)
  target_link_libraries(reckon_${name} PRIVATE reckon_internal ${ARGN})
  target_link_libraries(reckon PRIVATE reckon_${name})
endfunction()

# Each layer may include only those above it. tools/check_layers.py reads this list.
reckon_layer(base ${CMAKE_DL_LIBS})
reckon_layer(tensor ATen)
reckon_layer(formats Crc32c::crc32c FastFloat::fast_float Iconv::Iconv LevelDB protobuf::libprotobuf ZLIB::ZLIB)
reckon_layer(kernels hwy::hwy)
reckon_layer(graph)
reckon_layer(ops ATen re2::re2)
reckon_layer(device ATen)
reckon_layer(autodiff)
reckon_layer(runtime)
reckon_layer(checkpoint re2::re2)
reckon_layer(saved_model Crc32c::crc32c protobuf::libprotobuf)
reckon_layer(data)
reckon_layer(distribute nlohmann_json::nlohmann_json)
reckon_layer(profile)
reckon_layer(inspect)
reckon_layer(nn)
reckon_layer(columns)
reckon_layer(estimator nlohmann_json::nlohmann_json)
reckon_layer(models)
reckon_layer(recommenders)
reckon_layer(gan)
reckon_layer(timeseries)
reckon_layer(job yaml-cpp::yaml-cpp)
reckon_layer(report)
reckon_layer(serve CppHttplib ZLIB::ZLIB)

reckon_precompile(reckon_graph <fmt/format.h>)
reckon_precompile(reckon_ops <fmt/format.h> <ATen/core/Tensor.h>)
target_precompile_headers(reckon_device PRIVATE <fmt/format.h> <ATen/core/Tensor.h>)
foreach(layer base autodiff runtime checkpoint saved_model data distribute profile inspect nn columns estimator models
        recommenders gan timeseries job report serve)
  target_precompile_headers(reckon_${layer} REUSE_FROM reckon_graph)
endforeach()

set_source_files_properties(base/version.cc PROPERTIES COMPILE_DEFINITIONS RECKON_VERSION="${PROJECT_VERSION}")

file(GLOB protos CONFIGURE_DEPENDS formats/proto/*.proto)
set(generated ${PROJECT_BINARY_DIR}/generated)
file(MAKE_DIRECTORY ${generated})
protobuf_generate(TARGET reckon_formats PROTOS ${protos} IMPORT_DIRS ${CMAKE_CURRENT_SOURCE_DIR} PROTOC_OUT_DIR ${generated}
                  OUT_VAR messages)
set_source_files_properties(${messages} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_include_directories(reckon_formats SYSTEM PUBLIC ${generated})
target_link_libraries(reckon_saved_model PRIVATE reckon_formats)
# It subclasses LevelDB's files, and LevelDB is usually built without type information.
set_source_files_properties(formats/sorted_table.cc PROPERTIES COMPILE_OPTIONS -fno-rtti)

# Without one of these libraries, the ops that need it say so when they run.
function(reckon_codec source header library function)
  find_path(${library}_INCLUDE_DIR ${header})
  find_library(${library}_LIBRARY ${library})
  if(${library}_INCLUDE_DIR AND ${library}_LIBRARY)
    file(STRINGS ${${library}_INCLUDE_DIR}/${header} declaration REGEX ${function})
  endif()
  if(declaration)
    set_source_files_properties(${source} PROPERTIES COMPILE_DEFINITIONS RECKON_HAS_CODEC
                                                     INCLUDE_DIRECTORIES ${${library}_INCLUDE_DIR})
    target_link_libraries(reckon PRIVATE ${${library}_LIBRARY})
    set_property(GLOBAL APPEND PROPERTY RECKON_COMPONENTS lib${library})
  else()
    message(STATUS "Building without lib${library}: no ${header} with ${function} was found")
  endif()
endfunction()
reckon_codec(formats/png_reader.cc png.h png png_longjmp)
reckon_codec(formats/jpeg.cc turbojpeg.h turbojpeg TJPARAM_MAXPIXELS)

# httplib is slow to optimize, and must not meet another version of itself in a user's program.
set_source_files_properties(serve/http/protocol.cc PROPERTIES COMPILE_OPTIONS "-O1;-fvisibility=hidden"
                                                              SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)

# Highway has each kernel's file include itself once for each target.
set_target_properties(reckon_kernels PROPERTIES UNITY_BUILD OFF)

# The ops' plain loops are left to the compiler to vectorize.
target_compile_options(reckon_ops PRIVATE $<$<CONFIG:Release,>:-O3> -fno-math-errno)

# reckon_module(NAME THIRD_PARTY SOURCE...) makes libreckon_NAME.so, which the library loads from its own folder.
function(reckon_module name third_party)
  add_library(reckon_${name} MODULE ${ARGN})
  target_link_libraries(reckon_${name} PRIVATE reckon reckon_internal)
  add_dependencies(reckon_with_modules reckon_${name})
  set_property(GLOBAL APPEND PROPERTY RECKON_MODULES reckon_${name})
  set_property(GLOBAL APPEND PROPERTY RECKON_COMPONENTS ${third_party})
endfunction()

add_subdirectory(cuda)
add_subdirectory(grpc)
add_subdirectory(mpi)
add_subdirectory(parquet)
add_subdirectory(cli)
