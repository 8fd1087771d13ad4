find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_library(DEMI_ZYDIS Zydis REQUIRED)
# The lab parses a report for every process. The linker keeps any one copy of an inline function, so one unoptimized file
# would slow the parser down.
add_compile_options(-O1 -g0)

# The experiments' Java sources become strings in the program, which then needs no other file.
foreach(file DispatchLoop.java Harness.java LoopWriter.java SteadyState.java)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"java(@text@)java\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(demi_lab STATIC ${sources})
target_include_directories(demi_lab PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(demi_lab PUBLIC demi_host demi_schema fmt::fmt ${DEMI_ZYDIS})

# Only the program holds the commit, so that a new one relinks no test.
add_custom_target(demi_commit BYPRODUCTS commit.cpp VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.cpp
                          -P ${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake)

add_executable(demi-lab main.cpp ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
target_link_libraries(demi-lab PRIVATE demi_lab CLI11::CLI11)
target_compile_definitions(demi-lab PRIVATE DEMI_VERSION="${PROJECT_VERSION}")
