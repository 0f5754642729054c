# A user's project: it finds an installed pcsem, or fetches it from PCSEM_FROM.
cmake_minimum_required(VERSION 3.18)
project(consumer LANGUAGES C)

if(PCSEM_FROM)
  include(FetchContent)
  FetchContent_Declare(pcsem ${PCSEM_FROM})
  FetchContent_MakeAvailable(pcsem)
else()
  find_package(pcsem 1 REQUIRED)
endif()

add_executable(shared label.c)
add_executable(static label.c)
target_link_libraries(shared PRIVATE pcsem::pcsem)
target_link_libraries(static PRIVATE pcsem::static)
