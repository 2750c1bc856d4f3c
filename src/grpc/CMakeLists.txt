# The library loads this module from its own folder when a task first listens or connects.
# A header here must not have the name of one in gRPC's own grpc/ folder, which it would hide.
find_package(gRPC CONFIG QUIET)
find_package(OpenSSL QUIET)
if(NOT gRPC_FOUND OR NOT OpenSSL_FOUND)
  message(WARNING "gRPC or OpenSSL was not found, so this build will not train with parameter servers.")
  return()
endif()

reckon_module(grpc "gRPC ${gRPC_VERSION}" carrier.cc channel.cc listener.cc security.cc stream.cc)
set_target_properties(reckon_grpc PROPERTIES UNITY_BUILD ${RECKON_UNITY_BUILD})
target_compile_options(reckon_grpc PRIVATE $<$<BOOL:${RECKON_UNITY_BUILD}>:-Wno-subobject-linkage>)
target_link_libraries(reckon_grpc PRIVATE gRPC::grpc++ absl::log_globals OpenSSL::SSL)
# Abseil's headers must see the setting that its libraries were built with.
target_compile_definitions(reckon_grpc PRIVATE NDEBUG)
