demi_layer(demi_runtime)

# The compactor counts bits for every reference that it updates.
set_source_files_properties(heap/compactor.cpp PROPERTIES COMPILE_OPTIONS -mpopcnt SKIP_PRECOMPILE_HEADERS ON)
