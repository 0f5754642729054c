# The library as a user meets it: its headers, its symbols and an installation.
set(here ${CMAKE_CURRENT_LIST_DIR})
add_test(NAME package_headers COMMAND ${here}/check_headers $<TARGET_FILE:pcsem_shared>)
add_test(NAME package_install COMMAND ${here}/check_install ${PROJECT_BINARY_DIR})
set_tests_properties(package_install PROPERTIES FIXTURES_REQUIRED cli_scenes)
set_tests_properties(package_headers package_install PROPERTIES LABELS package)
if(PCSEM_SANITIZE)
  set_tests_properties(package_install PROPERTIES DISABLED ON)
endif()
