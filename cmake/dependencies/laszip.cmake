# LAZ files. A system copy of LASzip is used if there is one, else the private copy that
# scripts/get-laszip puts in .deps/laszip. Sets PCSEM_HAS_LASZIP, and PCSEM_PRIVATE_LASZIP to the
# files that an installation must carry.
option(PCSEM_WITH_LASZIP "Read and write LAZ, if LASzip is found" ON)
set(PCSEM_HAS_LASZIP OFF)
set(PCSEM_PRIVATE_LASZIP "")

if(PCSEM_WITH_LASZIP)
  set(private_laszip ${PROJECT_SOURCE_DIR}/.deps/laszip)
  find_path(PCSEM_LASZIP_INCLUDE laszip/laszip_api.h PATHS ${private_laszip}/include)
  find_library(PCSEM_LASZIP_LIBRARY laszip PATHS ${private_laszip}/lib)
  if(PCSEM_LASZIP_INCLUDE AND PCSEM_LASZIP_LIBRARY)
    set(PCSEM_HAS_LASZIP ON)
    add_library(pcsem_laszip UNKNOWN IMPORTED)
    set_target_properties(pcsem_laszip PROPERTIES IMPORTED_LOCATION ${PCSEM_LASZIP_LIBRARY}
                          INTERFACE_INCLUDE_DIRECTORIES ${PCSEM_LASZIP_INCLUDE})
    list(APPEND PCSEM_LIBRARIES pcsem_laszip)
    list(APPEND PCSEM_DEFINITIONS PCS_WITH_LASZIP)
    get_filename_component(laszip_folder ${PCSEM_LASZIP_LIBRARY} DIRECTORY)
    if(laszip_folder STREQUAL "${private_laszip}/lib")
      file(GLOB PCSEM_PRIVATE_LASZIP ${private_laszip}/lib/liblaszip.so*)
      set(PCSEM_LASZIP_LICENCE ${private_laszip}/COPYING)
    endif()
  else()
    message(STATUS "LASzip was not found, so LAZ files will be refused: see scripts/get-laszip")
  endif()
endif()
