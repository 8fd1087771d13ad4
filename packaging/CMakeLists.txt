# Installing, and the Debian package: `cmake --install build`, or `cpack` in the build folder.
include(GNUInstallDirs)

set(pages)
foreach(program demi demi-lab)
  set(page ${CMAKE_CURRENT_BINARY_DIR}/${program}.1.gz)
  add_custom_command(OUTPUT ${page} DEPENDS ${program} ${program}.1.in manual-page VERBATIM
                     COMMAND ${CMAKE_CURRENT_SOURCE_DIR}/manual-page $<TARGET_FILE:${program}> ${PROJECT_VERSION} ${page})
  list(APPEND pages ${page})
endforeach()
add_custom_target(manual_pages ALL DEPENDS ${pages})

install(TARGETS demi demi-lab)
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
install(FILES ../README.md DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/demitasse)
install(DIRECTORY ../docs ../examples DESTINATION ${CMAKE_INSTALL_DATADIR}/doc/demitasse)

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME demitasse)
set(CPACK_PACKAGE_CONTACT "The Demitasse project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "small, fast Java virtual machine, and a lab for method dispatch")
set(CPACK_PACKAGE_DESCRIPTION "demi runs Java 17 programs on the installed OpenJDK class library.
demi-lab shows how their calls are dispatched, and measures it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DEPENDS openjdk-17-jdk-headless)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
include(CPack)
