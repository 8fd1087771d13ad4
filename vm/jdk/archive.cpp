// The library's hooks for an archive of start-up objects.
#include "vm/jdk/builtins.h"

namespace demi {
namespace {

constexpr BuiltinMethod kMethods[] = {
    builtin<do_nothing>("isDumpingClassList0"),
    builtin<do_nothing>("isDumpingArchive0"),
    builtin<do_nothing>("isSharingEnabled0"),
    builtin<do_nothing>("initializeFromArchive"),
    builtin<+[] { return int64_t{0}; }>("getRandomSeedForDumping"),
};
const BuiltinTable kTable("jdk/internal/misc/CDS", kMethods);

}  // namespace
}  // namespace demi
