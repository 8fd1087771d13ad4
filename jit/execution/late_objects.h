// Making, when a frame is deoptimized, the objects that its code did without. The program has made them already, as far
// as it can tell, so they may take the heap's reserve. If even that is full they are null, with an OutOfMemoryError.
#pragma once

#include <string>
#include <string_view>

#include "runtime/objects/object.h"
#include "runtime/threads/thread.h"

namespace demi::jit {

Object* allocate_late(Thread& thread, Class& klass, int32_t array_length);

// As StringBuilder.append does it, for the types of frontend/text_pieces.h.
void append_text(std::u16string& text, Type type, Value value);
// A StringBuilder or a StringBuffer.
Object* new_builder(Thread& thread, Class& klass, std::u16string_view text);

}  // namespace demi::jit
