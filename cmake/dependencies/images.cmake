# RGB-D frames and pictures.
pkg_check_modules(PCSEM_IMAGES REQUIRED IMPORTED_TARGET libpng libjpeg)
list(APPEND PCSEM_LIBRARIES PkgConfig::PCSEM_IMAGES)
