// Finding the source text of places, in folders and in archives.
#pragma once

#include <string>
#include <vector>

#include "tools/host/process.h"
#include "tools/lab/results/source.h"

namespace demi::lab {

// Without a byte order mark.
std::string read_source(const std::string& path);

// The files of those places that can be found, each once. It looks in the source path's folders, jars and zips; in the
// class path's folders, and in NAME-sources.jar beside its NAME.jar; in the current folder; and in the src.zip of the
// JDK that has `jar_tool`.
std::vector<Source> find_sources(const std::vector<report::Place>& places, const host::Words& source_path,
                                 const host::Words& class_path, const std::string& jar_tool);

}  // namespace demi::lab
