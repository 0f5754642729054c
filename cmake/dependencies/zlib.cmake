# The model file's checksum.
pkg_check_modules(PCSEM_ZLIB REQUIRED IMPORTED_TARGET zlib)
list(APPEND PCSEM_LIBRARIES PkgConfig::PCSEM_ZLIB)
