# The library loads this module from its own folder when it first meets a Parquet file.
find_package(Parquet CONFIG QUIET)
if(NOT Parquet_FOUND)
  message(WARNING "Arrow's Parquet library was not found, so this build will not read Parquet files.")
  return()
endif()

reckon_module(parquet "Arrow ${Parquet_VERSION}" arrow_file.cc spellers.cc)
set_target_properties(reckon_parquet PROPERTIES UNITY_BUILD ${RECKON_UNITY_BUILD})
target_compile_options(reckon_parquet PRIVATE $<$<BOOL:${RECKON_UNITY_BUILD}>:-Wno-subobject-linkage>)
target_link_libraries(reckon_parquet PRIVATE Parquet::parquet_shared)
