# The benchmarks of the two papers' systems.
add_library(paper_study STATIC EXCLUDE_FROM_ALL bench/study.c)
target_link_libraries(paper_study PUBLIC test_support)
foreach(name koppula shapovalov claims context_range views rtree)
  add_executable(bench_${name} EXCLUDE_FROM_ALL bench/bench_${name}.c)
  target_link_libraries(bench_${name} PRIVATE paper_study)
endforeach()

pkg_check_modules(PEER_PCL QUIET IMPORTED_TARGET pcl_segmentation pcl_features)
if(PEER_PCL_FOUND)
  enable_language(CXX)
  add_executable(bench_pcl EXCLUDE_FROM_ALL bench/bench_pcl.c bench/pcl_peer.cpp)
  target_link_libraries(bench_pcl PRIVATE paper_study PkgConfig::PEER_PCL)
endif()
