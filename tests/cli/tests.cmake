# The program, the examples and the docs are tested from outside, on one set of generated files.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
find_package(PNG REQUIRED)

add_executable(make_scene cli/make_scene.c)
target_link_libraries(make_scene PRIVATE pcsem_synth PNG::PNG)

set(cli_environment PCSEM_BUILD=${PROJECT_BINARY_DIR} PCSEM_SANITIZE=${PCSEM_SANITIZE}
                    CC=${CMAKE_C_COMPILER} PYTHONDONTWRITEBYTECODE=1)
add_test(NAME cli_scenes COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/prepare_scenes.py)
set_tests_properties(cli_scenes PROPERTIES FIXTURES_SETUP cli_scenes
                                           ENVIRONMENT "${cli_environment}")
foreach(suite commands label failures examples docs)
  add_test(NAME cli_${suite} COMMAND Python3::Interpreter ${CMAKE_CURRENT_LIST_DIR}/test_${suite}.py)
  set_tests_properties(cli_${suite} PROPERTIES FIXTURES_REQUIRED cli_scenes
                                               ENVIRONMENT "${cli_environment}")
endforeach()
