# The programs behind the accuracy, speed, training, live and breadth benchmarks.
foreach(name tool_clouds tool_stages tool_live bench_parts)
  add_executable(${name} EXCLUDE_FROM_ALL bench/${name}.c)
  target_link_libraries(${name} PRIVATE paper_study)
endforeach()

add_executable(bench_backends EXCLUDE_FROM_ALL bench/bench_backends.c
                              ${PROJECT_SOURCE_DIR}/examples/cornell_data.c)
target_include_directories(bench_backends PRIVATE ${PROJECT_SOURCE_DIR}/examples)
target_link_libraries(bench_backends PRIVATE paper_study)

# CGAL is header-only. It gets the machine's own instruction set; pcsem stays portable.
find_path(CGAL_HEADERS CGAL/Classification.h)
find_path(EIGEN_HEADERS Eigen/Core PATH_SUFFIXES eigen3)
if(CGAL_HEADERS AND EIGEN_HEADERS AND NOT CMAKE_CROSSCOMPILING)
  enable_language(CXX)
  add_library(cgal_peer STATIC EXCLUDE_FROM_ALL bench/cgal_peer.cpp)
  set_target_properties(cgal_peer PROPERTIES CXX_STANDARD 17)
  target_include_directories(cgal_peer SYSTEM PRIVATE ${CGAL_HEADERS} ${EIGEN_HEADERS})
  target_compile_definitions(cgal_peer PRIVATE CGAL_LINKED_WITH_TBB CGAL_EIGEN3_ENABLED
                                               CGAL_LINKED_WITH_BOOST_IOSTREAMS)
  target_compile_options(cgal_peer PRIVATE -O3 -march=native -Wno-error)
  target_link_libraries(cgal_peer PRIVATE tbb tbbmalloc boost_iostreams gmp mpfr)
  add_executable(tool_cgal EXCLUDE_FROM_ALL bench/tool_cgal.c)
  target_link_libraries(tool_cgal PRIVATE paper_study cgal_peer)
endif()
