find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)
find_package(ZLIB REQUIRED)
find_library(DEMI_ZYDIS Zydis REQUIRED)
# The lab parses a report for every process. The linker keeps any one copy of an inline function, so one unoptimized file
# would slow the parser down.
add_compile_options(-O1 -g0)
# The sanitizers more than double the time that it takes to compile, so only the fuzzer has them here.
if(CMAKE_BUILD_TYPE STREQUAL Debug AND NOT CMAKE_CXX_FLAGS_DEBUG MATCHES fuzzer)
  add_compile_options(-fno-sanitize=all -D_GLIBCXX_ASSERTIONS)
endif()

# The experiments' Java sources become strings in the program, which then needs no other file.
foreach(file DispatchLoop.java Harness.java LoopWriter.java SteadyState.java)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"java(@text@)java\"" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endforeach()

# So does the explorer's page, with its style and its scripts, which share one scope and run in this order.
set(page_files page.html style.css text.js data.js passes.js marks.js rows.js views.js heading.js search.js timeline.js
               main.js)
list(TRANSFORM page_files PREPEND explorer/page/)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${page_files})
list(POP_FRONT page_files page_file style_file)
file(READ ${page_file} page)
file(READ ${style_file} style)
foreach(file ${page_files})
  file(READ ${file} text)
  string(APPEND script "${text}\n")
endforeach()
file(CONFIGURE OUTPUT explorer.html.inc CONTENT "R\"html(${page})html\"" @ONLY)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
list(FILTER sources EXCLUDE REGEX "/main.cpp$")
add_library(demi_lab STATIC ${sources})
demi_precompile(demi_lab <fmt/format.h> <set> <variant>)
target_include_directories(demi_lab PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(demi_lab PUBLIC demi_host demi_schema fmt::fmt ${DEMI_ZYDIS} ZLIB::ZLIB)

# Only the program holds the commit, so that a new one relinks no test.
add_custom_target(demi_commit BYPRODUCTS commit.cpp VERBATIM
                  COMMAND ${CMAKE_COMMAND} -DSOURCE=${PROJECT_SOURCE_DIR} -DOUTPUT=${CMAKE_CURRENT_BINARY_DIR}/commit.cpp
                          -P ${CMAKE_CURRENT_SOURCE_DIR}/commit.cmake)

add_executable(demi-lab main.cpp ${CMAKE_CURRENT_BINARY_DIR}/commit.cpp)
target_link_libraries(demi-lab PRIVATE demi_lab CLI11::CLI11)
target_compile_definitions(demi-lab PRIVATE DEMI_VERSION="${PROJECT_VERSION}")
