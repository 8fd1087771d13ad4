// Where fields lie, in instances and in mirrors.
#pragma once

#include "runtime/records/class.h"

namespace demi {

// Sets the offsets of the instance fields, and what the collector must know of an instance.
void lay_out_instances(Class& klass);
// The same for the static fields, from `start` on. Returns the size of the mirror.
uint32_t lay_out_statics(Class& klass, uint32_t start);
// Tells the collector where the fields of java.lang.ref.Reference lie. lay_out_instances() does that too.
void note_reference_layout(const Class& reference);

}  // namespace demi
