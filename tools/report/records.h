// From the VM's own records to the report's.
#pragma once

#include <string>
#include <vector>

#include "runtime/base/events.h"
#include "runtime/threads/thread.h"
#include "tools/report/schema.h"

namespace demi::report {

// `bci` may be -1.
Place place_of(const Method& method, int bci);
Decision decision_of(const Event& event);
// From now on, the counts of a site outlast its class.
void keep_sites_of_unloaded_classes();
// Every site that was counted, each with the events that concern it.
std::vector<Site> counted_sites(const std::vector<Decision>& events);

// From now on, the first class that is loaded with code at each place stays loaded, for what follows to find.
void keep_classes_at(std::vector<std::string> places);
// These two answer a flag that names a place, and throw std::runtime_error if no loaded class has it.
void require_virtual_call_at(const std::string& where);
std::vector<Code> code_at(Thread& thread, const std::vector<std::string>& places);

// These link classes and resolve calls, but initialize none. They throw std::runtime_error if the class is unusable.
ClassTables inspect_tables(Thread& thread, const std::string& class_name);
std::vector<Call> inspect_calls(Thread& thread, const std::string& class_name,
                                const std::vector<std::string>& receivers);

// Sends the kind's events to standard error.
void log_events(EventKind kind);

}  // namespace demi::report
