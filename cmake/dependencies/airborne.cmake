# The built-in model's files, which the assembler includes.
file(GLOB airborne_models ${PROJECT_SOURCE_DIR}/models/airborne-*.model)
set_source_files_properties(lib/model/airborne.c PROPERTIES OBJECT_DEPENDS "${airborne_models}")
set_property(SOURCE lib/model/airborne.c PROPERTY COMPILE_DEFINITIONS
             PCS_MODEL_DIR="${PROJECT_SOURCE_DIR}/models")

add_executable(train_airborne EXCLUDE_FROM_ALL models/train_airborne.c)
target_link_libraries(train_airborne PRIVATE pcsem_static)
