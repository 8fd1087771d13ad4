// The format check of attributes (JVMS 4.7). Annotations are left to reflection, and stack maps to the verifier.
#pragma once

#include "vm/classfile/checked_pool.h"

namespace demi {

// Each reads a table of attributes. `member` has its access flags, name and descriptor.
void check_field_attributes(const CheckedPool& pool, CheckedReader& in, const Member& field);
void check_method_attributes(const CheckedPool& pool, CheckedReader& in, const Member& method);
void check_class_attributes(const CheckedPool& pool, CheckedReader& in, uint16_t access);

// For the class itself, and for each row of InnerClasses.
void check_class_flags(uint16_t access, int version);

}  // namespace demi
