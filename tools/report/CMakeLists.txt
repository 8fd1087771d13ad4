find_package(nlohmann_json REQUIRED)
find_package(spdlog REQUIRED)
# None of this is on a hot path, and its libraries are slow to compile.
add_compile_options(-O1 -g0 -ffunction-sections -fdata-sections)

# The part that the lab and the tests link, too.
add_library(demi_schema STATIC journal_schema.cpp recording.cpp schema.cpp)
target_link_libraries(demi_schema PUBLIC nlohmann_json::nlohmann_json)

add_library(demi_report STATIC bytecode_text.cpp event_list.cpp inspection.cpp journal.cpp log.cpp places.cpp
                               receivers.cpp recorder.cpp records.cpp report.cpp sampling.cpp wanted_graphs.cpp)
demi_precompile(demi_report)
target_link_libraries(demi_report PRIVATE demi_host demi_sampler demi_schema)
# spdlog and fmt are used as headers: Debian has them only as shared libraries, which every start would have to load.
target_include_directories(demi_report SYSTEM PRIVATE $<TARGET_PROPERTY:spdlog::spdlog,INTERFACE_INCLUDE_DIRECTORIES>)
target_compile_definitions(demi_report PRIVATE SPDLOG_FMT_EXTERNAL FMT_HEADER_ONLY DEMI_VERSION="${PROJECT_VERSION}")
