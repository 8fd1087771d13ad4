find_package(asmjit REQUIRED)

demi_layer(demi_jit)
target_link_libraries(demi_jit PUBLIC asmjit::asmjit)
