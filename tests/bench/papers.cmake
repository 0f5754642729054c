# The benchmarks of the two papers' systems.
add_library(paper_study STATIC EXCLUDE_FROM_ALL bench/study.c)
target_link_libraries(paper_study PUBLIC test_support)
foreach(name paper_presets claims context_range views places rtree)
  add_executable(bench_${name} EXCLUDE_FROM_ALL bench/bench_${name}.c)
  target_link_libraries(bench_${name} PRIVATE paper_study)
endforeach()
