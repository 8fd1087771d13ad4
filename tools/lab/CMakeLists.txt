find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_library(DEMI_ZYDIS Zydis REQUIRED)
# The lab spends its time waiting for other processes, and its libraries are slow to optimize.
add_compile_options(-O0 -g0)
# Its copy of the JSON parser may be the one that is linked, and that reads a report for every process.
set_source_files_properties(results.cpp PROPERTIES COMPILE_OPTIONS -O1)

# The experiment's Java source becomes a string in the program, which then needs no other file.
file(READ DispatchLoop.java loop_source)
file(CONFIGURE OUTPUT DispatchLoop.java.inc CONTENT "R\"java(@loop_source@)java\"" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS DispatchLoop.java)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(demi_lab STATIC ${sources})
target_include_directories(demi_lab PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(demi_lab PUBLIC demi_host demi_schema fmt::fmt ${DEMI_ZYDIS})

add_executable(demi-lab main.cpp)
target_link_libraries(demi-lab PRIVATE demi_lab CLI11::CLI11)
target_compile_definitions(demi-lab PRIVATE DEMI_VERSION="${PROJECT_VERSION}")
