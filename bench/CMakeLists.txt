find_package(benchmark REQUIRED)
find_package(asmjit REQUIRED)
find_package(fmt REQUIRED)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
set_directory_properties(PROPERTIES EXCLUDE_FROM_ALL ON)
# What is timed is the VM and the code that it or asmjit emits, never these sources.
add_compile_options(-O0 -g0)

foreach(name call_sites compile_speed)
  add_executable(${name} ${name}.cpp)
  demi_link_vm(${name})
  target_link_libraries(${name} PRIVATE demi_launcher demi_test_support benchmark::benchmark)
endforeach()
target_sources(call_sites PRIVATE hand_placed.cpp)

add_executable(race race.cpp)
target_link_libraries(race PRIVATE demi_test_support fmt::fmt)

add_custom_target(benchmarks DEPENDS call_sites compile_speed race)

# These show that the programs run and that their checksums hold. No test judges a time.
add_test(NAME Bench.CallSites COMMAND call_sites)
add_test(NAME Bench.CompileSpeed COMMAND compile_speed)
add_test(NAME Bench.Race COMMAND race --iterations=1 --rounds=1)
add_test(NAME Bench.Large COMMAND race --iterations=1 --rounds=1 RhinoCompiled)
add_test(NAME Bench.Idioms COMMAND race --iterations=1 --rounds=1 enumSwitch)
