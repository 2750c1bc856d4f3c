# The components are library, development, command and python. The last is installed only when asked for by name.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# Where each part lies under the prefix, and where to install it. A wheel has folders that pip then moves there.
set(bin ${CMAKE_INSTALL_BINDIR})
set(lib ${CMAKE_INSTALL_LIBDIR})
if(SKBUILD)
  set(lib ${site_packages}/reckon/_libraries)
  set(to_bin ${SKBUILD_SCRIPTS_DIR})
  set(to_lib reckon/_libraries)
  set(to_share ${SKBUILD_DATA_DIR}/share)
  set(to_site_packages .)
else()
  set(to_bin ${bin})
  set(to_lib ${lib})
  set(to_share ${CMAKE_INSTALL_DATADIR})
  set(to_site_packages ${site_packages})
endif()

# The targets, which lie in `folder`, find the library by a relative path, and third parties where the build did.
function(reckon_find_library_from folder)
  cmake_path(ABSOLUTE_PATH folder BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(ABSOLUTE_PATH lib BASE_DIRECTORY ${CMAKE_INSTALL_PREFIX})
  cmake_path(RELATIVE_PATH lib BASE_DIRECTORY ${folder})
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH $ORIGIN/${lib} ${CMAKE_INSTALL_RPATH})
  set_property(TARGET ${ARGN} PROPERTY INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

get_property(modules GLOBAL PROPERTY RECKON_MODULES)
reckon_find_library_from(${lib} reckon ${modules})
install(TARGETS reckon EXPORT reckon LIBRARY DESTINATION ${to_lib} COMPONENT library NAMELINK_COMPONENT development
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(TARGETS ${modules} LIBRARY DESTINATION ${to_lib} COMPONENT library)

# The public headers include no third party's, so the package has no dependency to find.
set(package ${to_lib}/cmake/reckon)
write_basic_package_version_file(reckon-config-version.cmake COMPATIBILITY SameMinorVersion)
install(EXPORT reckon FILE reckon-targets.cmake NAMESPACE reckon:: DESTINATION ${package} COMPONENT development)
install(FILES cmake/reckon-config.cmake ${PROJECT_BINARY_DIR}/reckon-config-version.cmake DESTINATION ${package}
        COMPONENT development)
install(DIRECTORY include/reckon TYPE INCLUDE COMPONENT development)

reckon_find_library_from(${bin} reckon_cli)
install(TARGETS reckon_cli DESTINATION ${to_bin} COMPONENT command)

function(reckon_install_completion shell folder name)
  set(script ${PROJECT_BINARY_DIR}/completion.${shell})
  install(CODE "execute_process(COMMAND [[$<TARGET_FILE:reckon_cli>]] completion ${shell} OUTPUT_FILE [[${script}]]
                                COMMAND_ERROR_IS_FATAL ANY)" COMPONENT command)
  install(FILES ${script} DESTINATION ${to_share}/${folder} RENAME ${name} COMPONENT command)
endfunction()
reckon_install_completion(bash bash-completion/completions reckon)
reckon_install_completion(zsh zsh/site-functions _reckon)
reckon_install_completion(fish fish/vendor_completions.d reckon.fish)

if(RECKON_BUILD_PYTHON)
  set(python DESTINATION ${to_site_packages} COMPONENT python EXCLUDE_FROM_ALL)
  reckon_find_library_from(${site_packages} reckon_extension)
  install(TARGETS reckon_extension ${python})
  install(FILES ${PROJECT_BINARY_DIR}/python/_reckon.pyi ${python})
  install(DIRECTORY python/reckon ${python} PATTERN __pycache__ EXCLUDE)
endif()

if(RECKON_BUILD_TESTS AND NOT RECKON_SANITIZE)
  add_test(NAME install COMMAND ${PROJECT_SOURCE_DIR}/tests/install/install_test.sh ${PROJECT_BINARY_DIR}
                                -DCMAKE_CXX_COMPILER=${CMAKE_CXX_COMPILER})
endif()
