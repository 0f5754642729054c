# NAME.c is the program NAME. NAME_PART.c is more of it, if NAME.c exists.
file(GLOB sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *.c)
foreach(source IN LISTS sources)
  string(REGEX REPLACE "\\.c$" "" name ${source})
  string(REGEX REPLACE "_.*" "" whole ${name})
  if(NOT whole STREQUAL name AND TARGET example_${whole})
    target_sources(example_${whole} PRIVATE ${source})
  else()
    add_executable(example_${name} ${source})
    set_target_properties(example_${name} PROPERTIES OUTPUT_NAME ${name})
    # The robot's camera is simulated by the scene generators.
    target_link_libraries(example_${name} PRIVATE
                          $<IF:$<STREQUAL:${name},robot>,pcsem_synth,pcsem_shared> m)
  endif()
endforeach()
