#include "runtime/base/tunables.h"

namespace demi::tunables {

#define TUNABLE_GROUP(title)
#define TUNABLE(name, initial, range, text) constinit decltype(name) name = initial;
#include "runtime/base/tunables.def"
#undef TUNABLE

void set(std::string_view name, double value) {
#define TUNABLE(variable, initial, range, text) \
  if (name == #variable) variable = static_cast<decltype(variable)>(value);
#include "runtime/base/tunables.def"
#undef TUNABLE
#undef TUNABLE_GROUP
}

}  // namespace demi::tunables
