# The scene generators, which the demo and the tests share.
file(GLOB synth_sources CONFIGURE_DEPENDS synth/*.c)
add_library(pcsem_synth STATIC ${synth_sources})
target_include_directories(pcsem_synth PUBLIC ${CMAKE_CURRENT_SOURCE_DIR} ../include)
target_link_libraries(pcsem_synth PUBLIC pcsem_static m)
