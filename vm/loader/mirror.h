// The java.lang.Class object of each class, and the list of all classes that have one.
#pragma once

#include <string_view>

#include "runtime/records/class.h"

namespace demi {

// Lays out the static fields, and makes the mirror that holds them. java.lang.Class is loaded. It never collects.
void make_mirror(Class& klass);

// Adds the class to loaded_classes(), and emits the event if it has a class file.
void announce_class(Class& klass, std::string_view source);

}  // namespace demi
