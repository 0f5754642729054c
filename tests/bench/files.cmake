# The program behind the benchmarks of file formats and of large clouds.
add_executable(tool_files EXCLUDE_FROM_ALL bench/tool_files.c)
target_link_libraries(tool_files PRIVATE paper_study)
