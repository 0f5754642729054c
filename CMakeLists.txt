cmake_minimum_required(VERSION 3.18)

# The version is written once, in the header.
set(version_header ${CMAKE_CURRENT_SOURCE_DIR}/include/pcsem/context.h)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${version_header})
file(STRINGS ${version_header} version REGEX "^#define PCSEM_VERSION_")
list(TRANSFORM version REPLACE ".* " "")
list(JOIN version . version)
project(pcsem VERSION ${version} LANGUAGES C
        DESCRIPTION "Semantic labelling of 3D point clouds on the CPU")

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" PCSEM_TOP_LEVEL)
option(PCSEM_BUILD_PROGRAM "Build the pcsem program" ${PCSEM_TOP_LEVEL})
option(PCSEM_BUILD_TESTS "Build the tests and the examples, and the program" ${PCSEM_TOP_LEVEL})
option(PCSEM_WERROR "Treat warnings as errors" OFF)
set(PCSEM_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(PCSEM_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_STANDARD_REQUIRED ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

add_compile_definitions(_GNU_SOURCE)
add_compile_options(-Wall -Wextra -Wconversion -Wno-psabi $<$<BOOL:${PCSEM_WERROR}>:-Werror>)
if(PCSEM_SANITIZE)
  add_compile_options(-fsanitize=${PCSEM_SANITIZE} -fno-sanitize-recover=all -g)
  add_link_options(-fsanitize=${PCSEM_SANITIZE})
endif()

include(GNUInstallDirs)
find_package(PkgConfig REQUIRED)
find_package(Threads REQUIRED)

# Each dependency's file appends to these.
set(PCSEM_LIBRARIES Threads::Threads m)
set(PCSEM_DEFINITIONS PCS_VERSION="${PROJECT_VERSION}")
file(GLOB dependency_files CONFIGURE_DEPENDS cmake/dependencies/*.cmake)
foreach(file IN LISTS dependency_files)
  include(${file})
endforeach()

# An installed library or program finds the private copy of LASzip relative to itself.
set(PCSEM_PRIVATE_LIBDIR ${CMAKE_INSTALL_LIBDIR}/pcsem)
if(PCSEM_PRIVATE_LASZIP)
  file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
  set(CMAKE_INSTALL_RPATH $ORIGIN/pcsem $ORIGIN/${bin_to_lib}/pcsem)
endif()

file(GLOB library_sources CONFIGURE_DEPENDS lib/*/*.c)
add_library(pcsem_objects OBJECT ${library_sources})
set_target_properties(pcsem_objects PROPERTIES POSITION_INDEPENDENT_CODE ON
                                               C_VISIBILITY_PRESET hidden)
target_include_directories(pcsem_objects PRIVATE include lib)
target_compile_definitions(pcsem_objects PRIVATE ${PCSEM_DEFINITIONS})
# Without contraction, every instruction set gives the same bits.
target_compile_options(pcsem_objects PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math)
# A host project that names no build type would otherwise get a library many times slower.
target_compile_options(pcsem_objects PRIVATE $<$<STREQUAL:$<CONFIG>,>:-O3>)
target_link_libraries(pcsem_objects PRIVATE ${PCSEM_LIBRARIES})

add_library(pcsem_shared SHARED $<TARGET_OBJECTS:pcsem_objects>)
add_library(pcsem_static STATIC $<TARGET_OBJECTS:pcsem_objects>)
add_library(pcsem::pcsem ALIAS pcsem_shared)
add_library(pcsem::static ALIAS pcsem_static)
set(version_script ${PROJECT_SOURCE_DIR}/abi/pcsem.map)
set_target_properties(pcsem_shared PROPERTIES VERSION ${PROJECT_VERSION}
                                              SOVERSION ${PROJECT_VERSION_MAJOR}
                                              LINK_DEPENDS ${version_script})
target_link_options(pcsem_shared PRIVATE LINKER:--version-script=${version_script})
foreach(library pcsem_shared pcsem_static)
  set_target_properties(${library} PROPERTIES OUTPUT_NAME pcsem)
  target_include_directories(${library} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)
  target_link_libraries(${library} PRIVATE "$<BUILD_INTERFACE:${PCSEM_LIBRARIES}>")
endforeach()
include(cmake/install.cmake)

if(PCSEM_BUILD_PROGRAM OR PCSEM_BUILD_TESTS)
  add_subdirectory(cli)
endif()
if(PCSEM_BUILD_TESTS)
  enable_testing()
  add_subdirectory(examples)
  add_subdirectory(tests)
endif()
if(PCSEM_TOP_LEVEL)
  include(cmake/package.cmake)
endif()
