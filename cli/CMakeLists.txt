# The scene generators, which the demo and the tests share.
file(GLOB synth_sources CONFIGURE_DEPENDS synth/*.c)
add_library(pcsem_synth STATIC ${synth_sources})
target_include_directories(pcsem_synth PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ../include)
target_link_libraries(pcsem_synth PUBLIC pcsem_static m)

pkg_check_modules(CJSON REQUIRED IMPORTED_TARGET libcjson)

# Linked statically, the program starts sooner and runs from anywhere.
file(GLOB program_sources CONFIGURE_DEPENDS *.c commands/*.c)
add_executable(pcsem_cli ${program_sources})
set_target_properties(pcsem_cli PROPERTIES OUTPUT_NAME pcsem
                                           RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
target_link_libraries(pcsem_cli PRIVATE pcsem_synth pcsem_static PkgConfig::CJSON m)
install(TARGETS pcsem_cli)

# The program writes its own man page, from the tables behind its help.
if(NOT CMAKE_CROSSCOMPILING)
  set(manual ${PROJECT_BINARY_DIR}/pcsem.1)
  add_custom_command(OUTPUT ${manual} COMMAND pcsem_cli help man > ${manual} DEPENDS pcsem_cli)
  add_custom_target(pcsem_manual ALL DEPENDS ${manual})
  install(FILES ${manual} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
endif()
