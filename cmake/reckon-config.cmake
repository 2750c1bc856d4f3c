include("${CMAKE_CURRENT_LIST_DIR}/reckon-targets.cmake")
