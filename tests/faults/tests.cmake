add_library(test_workloads STATIC faults/workloads.c)
target_link_libraries(test_workloads PUBLIC test_support pcsem_synth)
foreach(suite allocations cancel limits locale outputs short_structs threads)
  target_link_libraries(faults_${suite} PRIVATE test_workloads)
  target_link_options(faults_${suite} PRIVATE -Wl,--unresolved-symbols=ignore-all -no-pie) # Until the library is complete.
endforeach()
