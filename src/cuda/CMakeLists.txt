# The library loads this module from its own folder when a GPU is first asked for. It is built where ATen has CUDA.
cmake_path(GET torch_cpu_LIBRARY PARENT_PATH torch_libraries)
if(NOT EXISTS ${torch_libraries}/libtorch_cuda.so)
  return()
endif()

# PyTorch's packages bring the CUDA that it was built with, but for a few headers that come with nvcc.
file(GLOB packaged ${torch_libraries}/../../nvidia/cu[0-9][0-9])
find_program(NVCC nvcc HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES bin)
if(NVCC)
  file(REAL_PATH ${NVCC} nvcc)
  cmake_path(GET nvcc PARENT_PATH toolkit)
  cmake_path(GET toolkit PARENT_PATH toolkit)
endif()
foreach(header cuda_runtime_api.h cusparse.h crt/host_config.h nv/target)
  string(MAKE_C_IDENTIFIER CUDA_${header} folder)
  find_path(${folder} ${header} HINTS ${packaged} ${toolkit} PATH_SUFFIXES include include/cccl REQUIRED)
  list(APPEND cuda_headers ${${folder}})
endforeach()
find_library(cudart_LIBRARY NAMES libcudart.so.13 cudart HINTS ${packaged} ${toolkit} PATH_SUFFIXES lib lib64 REQUIRED)

reckon_module(cuda CUDA backend.cc)
target_include_directories(reckon_cuda SYSTEM PRIVATE ${cuda_headers})
target_link_libraries(reckon_cuda PRIVATE ATen ${torch_libraries}/libtorch_cuda.so
                                          ${torch_libraries}/libc10_cuda.so ${cudart_LIBRARY})
target_link_options(reckon_cuda PRIVATE LINKER:--no-undefined)

# ATen looks for its CUDA half just once, and some CPU ops make it look. So that half has to be there from the start.
target_link_libraries(reckon PRIVATE -Wl,--push-state,--no-as-needed ${torch_libraries}/libtorch_cuda.so -Wl,--pop-state)
