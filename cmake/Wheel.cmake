# Under pip, the compiler is that of the conda environment that the Python is from, whether or not it is activated.
# With any other Python, CMake looks for one as usual.
execute_process(COMMAND ${Python_EXECUTABLE} -c "import sys; print(sys.base_prefix, end='')"
                OUTPUT_VARIABLE environment COMMAND_ERROR_IS_FATAL ANY)
if(EXISTS ${environment}/conda-meta AND EXISTS ${environment}/bin/g++)
  set(CMAKE_CXX_COMPILER ${environment}/bin/g++ CACHE FILEPATH "")
endif()

set(CMAKE_CXX_FLAGS_RELEASE -O2 CACHE STRING "")
set(RECKON_BUILD_TESTS OFF CACHE BOOL "")
