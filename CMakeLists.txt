cmake_minimum_required(VERSION 3.25)
project(Demitasse VERSION 0.1.0 LANGUAGES C CXX ASM)

set(CMAKE_CXX_STANDARD 20)
set(CMAKE_CXX_STANDARD_REQUIRED ON)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_CXX_VISIBILITY_PRESET hidden)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
set(CMAKE_CXX_FLAGS_RELEASE "-O2 -g1 -DNDEBUG")
if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()

include(CheckPIESupported)
check_pie_supported()

# Java objects are read as whatever type a field has, and Java's arithmetic rounds after every operation.
add_compile_options(-Wall -Wextra -Werror -Wno-invalid-offsetof -fno-strict-aliasing -ffp-contract=off)
# So that the linker can order the functions.
add_compile_options(-ffunction-sections)
include_directories(${PROJECT_SOURCE_DIR})

# Usage: demi_precompile(TARGET [HEADER...]). Reading the standard headers is a third of a typical file's compile. The
# lint does without them, so it finds a missing include. So does a build through ccache, which they would defeat.
function(demi_precompile target)
  target_precompile_headers(${target} PRIVATE <algorithm> <array> <atomic> <functional> <map> <memory> <optional> <span>
                            <string> <unordered_map> <vector> ${ARGN})
endfunction()
if(CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_DISABLE_PRECOMPILE_HEADERS ON)
else()
  # A file with flags of its own is only slower.
  add_compile_options(-Wno-error=invalid-pch)
endif()

# A layer is every source file under the current folder. They are objects, not an archive, because an archive would
# drop the entry points that only the JDK's libraries call.
function(demi_layer name)
  file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp *.S)
  add_library(${name} OBJECT ${sources})
  target_compile_options(${name} PRIVATE -fPIE)
  demi_precompile(${name})
endfunction()

find_package(Java 17 REQUIRED COMPONENTS Development)
include(UseJava)
enable_testing()

foreach(folder runtime vm jit tools/host tools/sampler tools/report tools tools/lab tests bench packaging)
  add_subdirectory(${folder})
endforeach()
