# Relabelled files, as other people's readers see them. The tests skip without the real data, and
# without laspy (in the Python named by PCSEM_LASPY_PYTHON) or PCL's tools.
find_package(Python3 3.10 REQUIRED COMPONENTS Interpreter)
set(PCSEM_LASPY_PYTHON ${Python3_EXECUTABLE} CACHE FILEPATH "A Python that has laspy and lazrs")
foreach(reader laspy pcl plain)
  add_test(NAME io_read_by_${reader}
           COMMAND ${PCSEM_LASPY_PYTHON} ${CMAKE_CURRENT_LIST_DIR}/other_readers.py ${reader}
                   $<TARGET_FILE:pcsem_cli>)
  set_tests_properties(io_read_by_${reader} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()
