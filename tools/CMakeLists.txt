# Makes an executable a JVM. The JDK's libraries ask for libjvm.so, so that is its soname, and it exports what they import.
function(demi_link_vm target)
  # A second argument replaces the list of exports.
  set(exports ${ARGN} ${PROJECT_SOURCE_DIR}/vm/natives/exports.map)
  list(GET exports 0 exports)
  target_link_libraries(${target} PRIVATE demi_runtime demi_vm demi_jit ${CMAKE_DL_LIBS})
  target_link_options(${target} PRIVATE LINKER:-soname,libjvm.so LINKER:--version-script=${exports})
  set_target_properties(${target} PROPERTIES ENABLE_EXPORTS ON LINK_DEPENDS ${exports})
endfunction()

file(GLOB sources CONFIGURE_DEPENDS launcher/*.cpp)
list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
add_library(demi_launcher STATIC ${sources})
demi_precompile(demi_launcher)
target_link_libraries(demi_launcher PUBLIC demi_report)
target_include_directories(demi_launcher SYSTEM PUBLIC $<TARGET_PROPERTY:demi_vm,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(demi launcher/main.cpp)
demi_link_vm(demi)
target_link_libraries(demi PRIVATE demi_launcher)
# Each shared library would add to every start.
target_link_options(demi PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)

# Relocations take a thirtieth of the room in this form, which older C libraries do not know.
include(CheckCSourceRuns)
block()
  set(CMAKE_REQUIRED_LINK_OPTIONS -pie LINKER:-z,pack-relative-relocs LINKER:--fatal-warnings)
  check_c_source_runs("int x; int* volatile p = &x; int main(void) { return p != &x; }" DEMI_PACKS_RELOCATIONS)
endblock()
if(DEMI_PACKS_RELOCATIONS)
  target_link_options(demi PRIVATE LINKER:-z,pack-relative-relocs)
endif()

# The kernel maps the pages around each one that is touched, so what a short run calls lies together.
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS launcher/function_order.txt)
file(STRINGS launcher/function_order.txt early_sections REGEX "^[^#]")
list(TRANSFORM early_sections REPLACE ".+" "*(.text.\\0*)")
list(JOIN early_sections "\n" early_sections)
file(CONFIGURE OUTPUT function_order.ld CONTENT [[
SECTIONS { .text.early : {
*crt*.o(.text) *libgcc.a:(.text) *(.text.startup .text.startup.*)
${early_sections}
} } INSERT BEFORE .text;
]])
target_link_options(demi PRIVATE LINKER:-T,${CMAKE_CURRENT_BINARY_DIR}/function_order.ld)
set_property(TARGET demi APPEND PROPERTY LINK_DEPENDS ${CMAKE_CURRENT_BINARY_DIR}/function_order.ld)

# Without a JDK here, demi makes a Java home when it first needs one.
add_custom_command(TARGET demi POST_BUILD COMMAND demi --make-home=${PROJECT_BINARY_DIR}/home || true VERBATIM)
