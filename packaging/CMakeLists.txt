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
# The Java home links to a JDK of the machine that runs it, so a staged installation leaves it to the package's script.
install(CODE [[
  if("$ENV{DESTDIR}" STREQUAL "" AND NOT CMAKE_INSTALL_PREFIX MATCHES /_CPack_Packages/)
    execute_process(COMMAND "${CMAKE_INSTALL_PREFIX}/bin/demi" "--make-home=${CMAKE_INSTALL_PREFIX}/lib/demitasse/home")
  endif()
]])
install(FILES ${pages} DESTINATION ${CMAKE_INSTALL_MANDIR}/man1)
set(manual ${CMAKE_INSTALL_DATADIR}/doc/demitasse)
install(DIRECTORY ../docs ../examples DESTINATION ${manual} COMPONENT manual)
# The pages outside docs/, and the sources that the manual links to.
foreach(file README.md CHANGELOG.md jit/backend/stub_writer.h jit/dispatch/class_tables.h jit/dispatch/strategy.h
        tools/lab/DispatchLoop.java tests/programs/README.md
        tests/programs/seeds/FiveInvokes.java tests/programs/seeds/Overloading.java
        tests/programs/seeds/SingleDispatch.java)
  cmake_path(GET file PARENT_PATH folder)
  install(FILES ../${file} DESTINATION ${manual}/${folder} COMPONENT manual)
endforeach()

set(CPACK_GENERATOR DEB)
set(CPACK_PACKAGE_NAME demitasse)
set(CPACK_PACKAGE_CONTACT "The Demitasse project")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "small, fast Java virtual machine, and a lab for method dispatch")
set(CPACK_PACKAGE_DESCRIPTION "demi runs Java programs on the class library of an installed OpenJDK 17, 21 or 25.
demi-lab shows how their calls are dispatched, and measures it.")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION java)
set(CPACK_DEBIAN_PACKAGE_DEPENDS
    "openjdk-25-jdk-headless | openjdk-21-jdk-headless | openjdk-17-jdk-headless | java17-sdk-headless")
if(DEMI_PACKS_RELOCATIONS)
  string(APPEND CPACK_DEBIAN_PACKAGE_DEPENDS ", libc6 (>= 2.36)")
endif()
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA postinst prerm triggers)
list(TRANSFORM CPACK_DEBIAN_PACKAGE_CONTROL_EXTRA PREPEND ${CMAKE_CURRENT_SOURCE_DIR}/debian/)
include(CPack)
