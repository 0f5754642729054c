# The libraries and headers, with descriptions for pkg-config and CMake. All paths in those are
# relative, so an installation can be moved.
include(CMakePackageConfigHelpers)

# What a user of the static library must link too.
set(dependency_flags "")
foreach(library IN LISTS PCSEM_LIBRARIES)
  if(library MATCHES "^PkgConfig::(.*)")
    list(APPEND dependency_flags ${${CMAKE_MATCH_1}_LDFLAGS})
  elseif(library STREQUAL "Threads::Threads")
    list(APPEND dependency_flags -pthread)
  elseif(library STREQUAL "pcsem_laszip")
    if(NOT PCSEM_PRIVATE_LASZIP)
      list(APPEND dependency_flags ${PCSEM_LASZIP_LIBRARY})
    endif()
  elseif(IS_ABSOLUTE ${library})
    list(APPEND dependency_flags ${library})
  else()
    list(APPEND dependency_flags -l${library})
  endif()
endforeach()
list(JOIN dependency_flags " " pc_private_libs)

if(PCSEM_PRIVATE_LASZIP)
  install(FILES ${PCSEM_PRIVATE_LASZIP} DESTINATION ${PCSEM_PRIVATE_LIBDIR})
  install(FILES ${PCSEM_LASZIP_LICENCE} DESTINATION ${PCSEM_PRIVATE_LIBDIR} RENAME COPYING.laszip)
  string(APPEND pc_private_libs " -L\${libdir}/pcsem -Wl,-rpath,\${libdir}/pcsem -llaszip")
  list(APPEND dependency_flags $<INSTALL_PREFIX>/${PCSEM_PRIVATE_LIBDIR}/liblaszip.so)
endif()
target_link_libraries(pcsem_static INTERFACE "$<INSTALL_INTERFACE:${dependency_flags}>")

set_target_properties(pcsem_shared PROPERTIES EXPORT_NAME pcsem)
set_target_properties(pcsem_static PROPERTIES EXPORT_NAME static)
install(TARGETS pcsem_shared pcsem_static EXPORT pcsem
        INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/pcsem TYPE INCLUDE)
install(FILES LICENSE TYPE DOC RENAME copyright)
# As in the source, so that the manual's links lead somewhere.
install(FILES README.md CHANGELOG.md TYPE DOC)
install(DIRECTORY docs examples TYPE DOC PATTERN CMakeLists.txt EXCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/pcsem)
install(EXPORT pcsem NAMESPACE pcsem:: FILE pcsem-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(pcsem-config-version.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/pcsem-config-version.cmake DESTINATION ${package_folder})

# A linker that sees both libraries takes the shared one, so the archive has its own description.
file(RELATIVE_PATH pc_to_prefix ${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig ${CMAKE_INSTALL_PREFIX})
file(RELATIVE_PATH prefix_to_include ${CMAKE_INSTALL_PREFIX} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
set(pc_libs "-L\${libdir} -lpcsem")
foreach(pc_name pcsem pcsem-static)
  configure_file(pcsem.pc.in ${pc_name}.pc @ONLY)
  install(FILES ${PROJECT_BINARY_DIR}/${pc_name}.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
  set(pc_libs "\${libdir}/libpcsem.a ${pc_private_libs}")
endforeach()
