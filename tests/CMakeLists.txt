# Every FOLDER/NAME_test.cpp is a GoogleTest program, build/tests/NAME_test. Its folder says what it is linked with:
#   runtime/     the runtime layer alone
#   vm/, jit/    the whole VM, which support/vm.h boots
#   lab/         the lab's library
#   any other    no part of the VM: it runs demi or demi-lab through support/java.h
find_package(GTest REQUIRED)
include(GoogleTest)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
# Tests take longer to compile than to run.
add_compile_options(-O0 -g0)
add_custom_target(tests)

# The tests find each JDK through a link, jdks/RELEASE. scripts/test makes the others.
file(REAL_PATH ${Java_JAVAC_EXECUTABLE} javac_file)
cmake_path(GET javac_file PARENT_PATH jdk_bin)
file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/jdks)
file(CREATE_LINK ${jdk_bin}/.. ${CMAKE_CURRENT_BINARY_DIR}/jdks/${Java_VERSION_MAJOR} SYMBOLIC)

set(DEMI_TEST_STORE ${CMAKE_CURRENT_BINARY_DIR} CACHE PATH
    "Where the tests keep what javac compiled and what java printed, which several builds may share")

add_library(demi_test_support STATIC support/browser.cpp support/java.cpp)
target_link_libraries(demi_test_support PUBLIC demi_host demi_schema PRIVATE GTest::gmock)
# The tests use these headers too, so its flags must be theirs.
demi_precompile(demi_test_support <filesystem> <gmock/gmock.h> <random>)
target_compile_options(demi_test_support PRIVATE -fPIE)
set_property(SOURCE support/java.cpp PROPERTY COMPILE_DEFINITIONS DEMI_BUILD_DIR="${PROJECT_BINARY_DIR}"
             DEMI_SOURCE_DIR="${PROJECT_SOURCE_DIR}" DEMI_TEST_STORE="${DEMI_TEST_STORE}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *_test.cpp)
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  # These are about the lab's own code, which has no sanitizers there.
  list(FILTER sources EXCLUDE REGEX "^lab/(bench|interrupt|lab|launch|profile|saved_files|sites|statistics|stored_results)_test")
endif()
foreach(source ${sources})
  cmake_path(GET source STEM name)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE demi_test_support GTest::gmock GTest::gtest_main)
  target_precompile_headers(${name} REUSE_FROM demi_test_support)
  if(source MATCHES "^runtime/")
    target_link_libraries(${name} PRIVATE demi_runtime)
  elseif(source MATCHES "^(vm|jit)/")
    demi_link_vm(${name})
  elseif(source MATCHES "^lab/")
    target_link_libraries(${name} PRIVATE demi_lab)
  endif()
  gtest_discover_tests(${name} DISCOVERY_MODE PRE_TEST DISCOVERY_TIMEOUT 60 PROPERTIES TIMEOUT 300)
  add_dependencies(tests ${name})
endforeach()

add_library(demi_fuzz_targets STATIC fuzz/targets.cpp)
target_link_libraries(demi_fuzz_targets PUBLIC demi_test_support demi_launcher demi_lab)
target_link_libraries(fuzz_replay_test PRIVATE demi_fuzz_targets)
# It needs the fuzz preset.
add_executable(fuzzer fuzz/fuzzer.cpp)
demi_link_vm(fuzzer ${CMAKE_CURRENT_SOURCE_DIR}/fuzz/exports.map)
target_link_libraries(fuzzer PRIVATE demi_fuzz_targets -fsanitize=fuzzer)

foreach(source jni/natives.cpp jni/lifetime.cpp launcher/bad_disk.cpp)
  cmake_path(GET source STEM library)
  add_library(${library} MODULE ${source})
  target_include_directories(${library} SYSTEM PRIVATE $<TARGET_PROPERTY:demi_vm,INTERFACE_INCLUDE_DIRECTORIES>)
  # Programs that have no sanitizer load them too.
  target_compile_options(${library} PRIVATE -fno-sanitize=all)
  target_link_options(${library} PRIVATE -fno-sanitize=all)
endforeach()
add_dependencies(jni_test natives)
add_dependencies(lifetime_test lifetime)
add_dependencies(cache_test bad_disk)

file(GLOB runner_sources CONFIGURE_DEPENDS runner/*.java)
set(CMAKE_JAVA_COMPILE_FLAGS --release 17)
add_jar(demi_runner ${runner_sources})
add_dependencies(tests demi_runner)

# The sanitizers make the compiler several times slower, so their build runs fewer modes and seeds.
if(CMAKE_BUILD_TYPE STREQUAL Debug)
  set(brief true)
  set(seeds 3)
else()
  set(brief false)
  set(seeds 32)
endif()

function(demi_runner_script script main arguments)
  configure_file(runner/launch.in ${script} @ONLY FILE_PERMISSIONS OWNER_READ OWNER_WRITE OWNER_EXECUTE)
endfunction()

demi_runner_script(run-programs RunPrograms
                   "\"${CMAKE_CURRENT_SOURCE_DIR}/programs\" \"${DEMI_TEST_STORE}/programs\"")
file(GLOB groups CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/programs programs/*)
list(REMOVE_ITEM groups README.md)
function(demi_test_on release name)
  add_test(NAME ${name} COMMAND ${ARGN})
  # The long tests start first.
  set_tests_properties(${name} PROPERTIES COST 100 TIMEOUT 1800 ENVIRONMENT DEMI_TEST_JDK=${release})
endfunction()

set(run_programs ${CMAKE_CURRENT_BINARY_DIR}/run-programs)
foreach(group ${groups})
  if(NOT group STREQUAL modern)
    demi_test_on(17 Programs.${group} ${run_programs} ${group})
  endif()
  if(NOT brief OR group MATCHES "^(modern|startup)$")
    demi_test_on(25 Jdk25.Programs.${group} ${run_programs} ${group})
  endif()
endforeach()
if(NOT brief)
  demi_test_on(21 Jdk21.Programs ${run_programs} modern startup seeds)
  demi_test_on(21 Jdk21.library_test library_test)
  foreach(test library jni lifetime launcher agents diagnostics saved_classes)
    demi_test_on(25 Jdk25.${test}_test ${test}_test)
  endforeach()
  demi_test_on(25 Jdk25.saved_program_test saved_program_test --gtest_filter=*ColdRun*:*Manifests*)
  # The library has a part in these flags.
  demi_test_on(25 Jdk25.flags_test flags_test --gtest_filter=*Modules*:*BootLoader*:*Script*:*ProgramSees*)
endif()

demi_runner_script(fuzz Fuzz "\"${CMAKE_CURRENT_BINARY_DIR}/fuzz-failures\"")
add_test(NAME RandomPrograms COMMAND ${CMAKE_CURRENT_BINARY_DIR}/fuzz 0 ${seeds})
set_tests_properties(RandomPrograms PROPERTIES COST 100 TIMEOUT 1800)

demi_runner_script(changes Changes "")
demi_test_on(17 ChangesBetweenRuns ${CMAKE_CURRENT_BINARY_DIR}/changes)
