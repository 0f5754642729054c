# The benchmarks of learning: the Cornell graphs, and context and confidence on real scans.
add_executable(bench_cornell EXCLUDE_FROM_ALL bench/bench_cornell.c
                             ${PROJECT_SOURCE_DIR}/examples/cornell_data.c)
target_include_directories(bench_cornell PRIVATE ${PROJECT_SOURCE_DIR}/examples)
add_executable(bench_context EXCLUDE_FROM_ALL bench/bench_context.c)
target_link_libraries(bench_cornell PRIVATE paper_study)
target_link_libraries(bench_context PRIVATE paper_study)
add_executable(bench_patches EXCLUDE_FROM_ALL bench/bench_patches.c)
target_link_libraries(bench_patches PRIVATE paper_study)
