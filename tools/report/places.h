// The answers to flags that name a place: "File.java:21" or "Class.method". Classes load on demand, so these come at
// exit. No class is kept loaded for them, since that would change what the compiler may assume.
#pragma once

#include <string>
#include <vector>

#include "jit/jit.h"
#include "runtime/threads/thread.h"
#include "tools/report/schema.h"

namespace demi::report {

// Call it before boot, with every place that will be asked about. The code at `listed` ones outlasts its class.
void watch_places(const std::vector<std::string>& places, const std::vector<std::string>& listed);
void add_retired_code_to_places(const jit::CodeListing& listing);

// These throw std::runtime_error if no class that was loaded has such a thing there.
void require_bytecode_at(const std::string& flag, const std::string& where);
void require_virtual_call_at(const std::string& where);
// With the stubs that it calls. A method that ran, and has no code, is compiled now.
std::vector<Code> code_at(Thread& thread, const std::vector<std::string>& places);

}  // namespace demi::report
