# A conda environment's compiler must not be given the system's zlib or OpenSSL, which CMake would find first.
# A conda recipe keeps its libraries apart from its compiler, and says where.
cmake_path(SET environment NORMALIZE ${CMAKE_CXX_COMPILER}/../..)
if(EXISTS ${environment}/conda-meta AND NOT DEFINED ENV{CONDA_BUILD})
  list(APPEND CMAKE_PREFIX_PATH ${environment})
endif()

find_package(Threads REQUIRED)
find_package(Crc32c CONFIG REQUIRED)
find_package(FastFloat CONFIG REQUIRED)
find_package(fmt CONFIG REQUIRED)
find_package(hwy CONFIG REQUIRED)
find_package(Iconv REQUIRED)
find_package(nlohmann_json CONFIG REQUIRED)
find_package(Protobuf CONFIG REQUIRED)
find_package(re2 CONFIG REQUIRED)
find_package(yaml-cpp CONFIG REQUIRED)
find_package(ZLIB REQUIRED)

# Kernels are compiled once per target. For float arithmetic, the others add nothing to AVX-512, AVX2, SVE and the
# baselines, SSE2 and NEON.
string(JOIN "|" redundant_targets HWY_SSSE3 HWY_SSE4 HWY_AVX3_DL HWY_AVX3_ZEN4 HWY_AVX3_SPR HWY_AVX10_2
       HWY_NEON_BF16 HWY_SVE_256 HWY_SVE2 HWY_SVE2_128)
# An enclosing project may use the same hwy::hwy.
set(is_ours $<PATH:IS_PREFIX,${PROJECT_SOURCE_DIR},$<TARGET_PROPERTY:SOURCE_DIR>>)
target_compile_definitions(hwy::hwy INTERFACE "$<${is_ours}:HWY_DISABLED_TARGETS=(${redundant_targets})>")
# Only MulAdd fuses, so that an element is rounded the same way in the body of a loop and in its tail.
target_compile_options(hwy::hwy INTERFACE $<${is_ours}:-ffp-contract=off>)

# Wraps a library that is found by name, because its own CMake package asks for more than we use.
function(reckon_import target header)
  find_path(${target}_INCLUDE_DIR ${header} REQUIRED)
  add_library(${target} INTERFACE IMPORTED)
  target_include_directories(${target} INTERFACE ${${target}_INCLUDE_DIR})
  foreach(name IN LISTS ARGN)
    find_library(${name}_LIBRARY ${name} REQUIRED)
    target_link_libraries(${target} INTERFACE ${${name}_LIBRARY})
  endforeach()
endfunction()

set(RECKON_PYTORCH "" CACHE PATH "The folder of an installed PyTorch package, whose ATen is then used, with its CUDA")
if(RECKON_PYTORCH)
  # Its include folder also has its own versions of fmt and protobuf, which must stay out of sight.
  set(ATen_INCLUDE_DIR ${PROJECT_BINARY_DIR}/pytorch)
  file(MAKE_DIRECTORY ${ATen_INCLUDE_DIR})
  foreach(folder ATen c10 torch)
    file(CREATE_LINK ${RECKON_PYTORCH}/include/${folder} ${ATen_INCLUDE_DIR}/${folder} SYMBOLIC)
  endforeach()
  set(torch_cpu_LIBRARY ${RECKON_PYTORCH}/lib/libtorch_cpu.so)
  set(c10_LIBRARY ${RECKON_PYTORCH}/lib/libc10.so)
endif()

reckon_import(ATen ATen/core/Tensor.h torch_cpu c10)
reckon_import(CppHttplib httplib.h)
reckon_import(LevelDB leveldb/table.h leveldb)

find_file(ATen_VERSION_HEADER NAMES torch/headeronly/version.h torch/csrc/api/include/torch/version.h
          HINTS ${ATen_INCLUDE_DIR} REQUIRED)
file(STRINGS ${ATen_VERSION_HEADER} numbers REGEX "^#define TORCH_VERSION_(MAJOR|MINOR|PATCH) ")
list(TRANSFORM numbers REPLACE ".* " "")
list(JOIN numbers . ATen_VERSION)

# What `reckon --version` lists. The codecs and modules that are built add theirs.
set_property(GLOBAL PROPERTY RECKON_COMPONENTS "LibTorch ${ATen_VERSION}" "Highway ${hwy_VERSION}"
             "protobuf ${Protobuf_VERSION}" "fmt ${fmt_VERSION}" "yaml-cpp ${yaml-cpp_VERSION}" "zlib ${ZLIB_VERSION}")
