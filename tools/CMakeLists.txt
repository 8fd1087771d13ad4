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
target_link_libraries(demi_launcher PUBLIC demi_report)
target_include_directories(demi_launcher SYSTEM PUBLIC $<TARGET_PROPERTY:demi_vm,INTERFACE_INCLUDE_DIRECTORIES>)

add_executable(demi launcher/main.cpp)
demi_link_vm(demi)
target_link_libraries(demi PRIVATE demi_launcher)
# Each shared library would add to every start.
target_link_options(demi PRIVATE -static-libstdc++ -static-libgcc LINKER:--gc-sections LINKER:--as-needed)
# Without a JDK here, demi makes a Java home when it first needs one.
add_custom_command(TARGET demi POST_BUILD COMMAND demi --make-home=${PROJECT_BINARY_DIR}/home || true VERBATIM)
