add_executable(bench_cornell EXCLUDE_FROM_ALL bench/bench_cornell.c
                             ${PROJECT_SOURCE_DIR}/examples/cornell_data.c)
target_link_libraries(bench_cornell PRIVATE test_support)
