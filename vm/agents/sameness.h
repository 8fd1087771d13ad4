// Comparing two versions of a class, whose constant pools may be in any order.
#pragma once

#include <string_view>

#include "vm/classfile/parser.h"

namespace demi {

// What the file would change that no redefinition may, to follow "attempted to" in java's words. Empty if nothing.
std::string_view change_of_shape(const Class& klass, const ClassFile& file);

// Whether nothing could tell two verified methods apart, stack traces included. A dynamic call or constant is linked
// anew in each version, so it counts as a difference.
bool has_same_code(const Method& one, const Method& other);

}  // namespace demi
