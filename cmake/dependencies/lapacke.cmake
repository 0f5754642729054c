# LAPACKE, on OpenBLAS. The library loads it on first use, so only its header is needed here.
find_path(LAPACKE_INCLUDE_DIR lapacke.h PATH_SUFFIXES openblas REQUIRED)
include_directories(SYSTEM ${LAPACKE_INCLUDE_DIR})
set(PCSEM_LAPACKE_LIBRARY liblapacke.so.3 CACHE STRING "The shared library that provides LAPACKE")
list(APPEND PCSEM_DEFINITIONS PCS_LAPACKE_LIBRARY="${PCSEM_LAPACKE_LIBRARY}")
list(APPEND PCSEM_LIBRARIES ${CMAKE_DL_LIBS})
