find_package(nlohmann_json REQUIRED)

# The part that the lab and the tests link, too.
add_library(demi_schema STATIC schema.cpp)
target_link_libraries(demi_schema PUBLIC nlohmann_json::nlohmann_json)
target_compile_options(demi_schema PRIVATE -O1 -g0 -ffunction-sections)
