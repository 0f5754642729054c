# Compressed PCD files.
pkg_check_modules(PCSEM_LZF REQUIRED IMPORTED_TARGET liblzf)
list(APPEND PCSEM_LIBRARIES PkgConfig::PCSEM_LZF)
