// Making the record of a class from its parsed file and its loaded supertypes.
#pragma once

#include "vm/classfile/parser.h"
#include "vm/loader/loader.h"

namespace demi {

// A record with room for its vtable.
Class& new_class_record(Arena& arena, size_t vtable_length);

// `supertypes` is the superclass, unless this is Object, and then the interfaces. Nothing is checked, the class has no
// mirror yet, and nobody knows of it. It never collects.
Class& assemble_class(const ClassFile& file, std::string_view name, Package& package,
                      std::span<Class* const> supertypes);

// The names of those supertypes.
std::vector<std::string_view> supertype_names(const ClassFile& file);

// A copy that lasts as long as the arena.
std::string_view keep_name(Arena& arena, std::string_view name);

}  // namespace demi
