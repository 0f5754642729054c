# The targets `package` and `package_source` make a .deb and a source archive.
set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_CONTACT "The pcsem developers")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "A C library and a program that give every point of a 3D scan its class.")
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS ON)
set(CPACK_DEBIAN_PACKAGE_GENERATE_SHLIBS_POLICY ">=")
# LAPACKE is loaded on first use, where dpkg-shlibdeps cannot see it.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "liblapacke, libopenblas0")
# For linking the static library.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "libglpk-dev, libjpeg-dev, liblzf-dev, libpng-dev, zlib1g-dev")

set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_PACKAGE_FILE_NAME pcsem-${PROJECT_VERSION})
set(CPACK_SOURCE_IGNORE_FILES "^${PROJECT_SOURCE_DIR}/(build[^/]*|\\.git|\\.deps|\\.mypy_cache)(/|$)"
                              /__pycache__)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
