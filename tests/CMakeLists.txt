pkg_check_modules(CHECK REQUIRED IMPORTED_TARGET check)

file(GLOB support_sources CONFIGURE_DEPENDS support/*.c)
add_library(test_support STATIC ${support_sources})
target_include_directories(test_support PUBLIC . ../lib)
target_compile_definitions(test_support PUBLIC ${PCSEM_DEFINITIONS}
                                               PCS_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
target_link_libraries(test_support PUBLIC pcsem_synth pcsem_static PkgConfig::CHECK ${PCSEM_LIBRARIES})

# FOLDER/test_NAME.c is the program FOLDER_NAME.
file(GLOB suites CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} */test_*.c)
foreach(source IN LISTS suites)
  string(REGEX REPLACE "(.*)/test_(.*)\\.c" "\\1_\\2" name ${source})
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE test_support)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 LABELS unit)
endforeach()

# A folder's tests.cmake adds what is not a Check suite.
file(GLOB other_tests CONFIGURE_DEPENDS */tests.cmake)
foreach(file IN LISTS other_tests)
  include(${file})
endforeach()

# Benchmarks are built on request, as targets named bench_* or tool_*.
file(GLOB benchmarks CONFIGURE_DEPENDS bench/*.cmake)
foreach(file IN LISTS benchmarks)
  include(${file})
endforeach()
add_custom_target(benchmarks)
get_directory_property(targets BUILDSYSTEM_TARGETS)
list(FILTER targets INCLUDE REGEX "^(bench|tool)_")
add_dependencies(benchmarks ${targets})
