// Selection by the letter of the specification, which the tables only cache.
#pragma once

#include <span>
#include <vector>

#include "runtime/records/class.h"

namespace demi {

// JVMS 5.4.6. The result may be abstract; it is null if no class has the method, and not just one default does.
Method* search_hierarchy(Method& resolved, const Class& receiver);

// All that intern_selector() has made; and how a later process, which has made none, takes them over.
std::vector<Selector*> interned_selectors();
void adopt_selectors(std::span<Selector* const> saved);

}  // namespace demi
