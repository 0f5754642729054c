# NAME.c is the program NAME. NAME_PART.c is more of it, if NAME.c exists.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REGEX REPLACE "_.*" "" whole ${name})
  if(NOT whole STREQUAL name AND TARGET example_${whole})
    target_sources(example_${whole} PRIVATE ${source})
  else()
    add_executable(example_${name} ${source})
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    # The robot's camera is simulated by the scene generators.
    target_link_libraries(example_${name} PRIVATE
                          $<IF:$<STREQUAL:${name},robot>,pcsem_synth,pcsem_shared> m)
  endif()
endforeach()

# PCL's own CMake package would ask for VTK, Qt and MPI, none of which a PCD file needs.
file(GLOB pcl_folders /usr/include/pcl-* /usr/local/include/pcl-*)
find_path(PCL_HEADERS pcl/io/pcd_io.h PATHS ${pcl_folders})
find_path(EIGEN_HEADERS Eigen/Core PATH_SUFFIXES eigen3)
find_library(PCL_IO pcl_io)
find_library(PCL_COMMON pcl_common)
if(PCL_HEADERS AND EIGEN_HEADERS AND PCL_IO AND PCL_COMMON AND NOT CMAKE_CROSSCOMPILING)
  enable_language(CXX)
  add_executable(example_pcl pcl.cpp)
  set_target_properties(example_pcl PROPERTIES OUTPUT_NAME pcl CXX_STANDARD 17)
  target_include_directories(example_pcl SYSTEM PRIVATE ${PCL_HEADERS} ${EIGEN_HEADERS})
  target_link_libraries(example_pcl PRIVATE pcsem_shared ${PCL_IO} ${PCL_COMMON})
endif()
