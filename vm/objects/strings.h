// Making and interning java.lang.String objects.
#pragma once

#include <string>
#include <string_view>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"
#include "vm/library/string_view.h"

namespace demi {

// `text` is UTF-8, standard or modified. These return null with OutOfMemoryError pending if the heap is full.
Object* new_string(Thread& thread, std::string_view text);
Object* new_string(Thread& thread, std::u16string_view text);
// Wraps a filled byte array. Its characters must not all fit in Latin-1 unless `is_latin1`.
Object* new_string_of_bytes(Thread& thread, Object* bytes, bool is_latin1);

// The table holds its strings weakly.
Object* intern(Thread& thread, std::string_view text);
// Never collects.
Object* intern(Object* string);
// False only if the table does not have this one from a call of String.intern().
bool may_be_interned_by_program(Object* string);

}  // namespace demi
