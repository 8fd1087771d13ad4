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
std::vector<Caller> callers_of(const std::vector<Event::Caller>& calls);
Decision decision_of(const Event& event);
// From now on, the counts of a site outlast its class.
void keep_sites_of_unloaded_classes();
// Every site that was counted, each with the events that concern it.
std::vector<Site> counted_sites(const std::vector<Decision>& events);

// These link classes and resolve calls, but initialize none. They throw std::runtime_error if the class is unusable.
ClassTables inspect_tables(Thread& thread, const std::string& class_name);
std::vector<Call> inspect_calls(Thread& thread, const std::string& class_name,
                                const std::vector<std::string>& receivers);

// Sends the kind's events to standard error.
void log_events(EventKind kind);

}  // namespace demi::report
