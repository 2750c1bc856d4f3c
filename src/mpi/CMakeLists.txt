# The library loads this module from its own folder when it first trains under mpirun.
set(MPI_CXX_SKIP_MPICXX ON)
find_package(MPI QUIET COMPONENTS CXX)
if(NOT MPI_CXX_FOUND)
  message(WARNING "Open MPI was not found, so this build will not train under mpirun.")
  return()
endif()

reckon_module(mpi "MPI ${MPI_CXX_VERSION}" open_mpi.cc)
target_link_libraries(reckon_mpi PRIVATE MPI::MPI_CXX)
