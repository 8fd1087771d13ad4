// Giving loaded classes new bytecode. See Revision in member.h.
#pragma once

#include <span>

#include "runtime/records/attributes.h"
#include "vm/linker/defining.h"

namespace demi {

bool is_modifiable(const Class& klass);

// What a retransformation of a modifiable class starts from. It lasts as long as the class.
Bytes untransformed_file(const Class& klass);

// Changes all the classes at one moment, or throws and changes none. Frames go on in the code that they have begun.
// The caller keeps the classes loaded.
bool redefine_classes(Thread& thread, std::span<const Transformation> files);

}  // namespace demi
