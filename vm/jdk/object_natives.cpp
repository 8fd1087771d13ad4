// The natives of Object that need no monitor, and those of the numbers.
#include <array>
#include <cmath>
#include <cstring>

#include "runtime/threads/monitors.h"
#include "vm/exceptions/allocation.h"
#include "vm/exceptions/exceptions.h"
#include "vm/jdk/builtins.h"
#include "vm/jdk/known.h"
#include "vm/jdk/libraries.h"

namespace demi {
namespace {

constinit KnownClass cloneable_interface{"java/lang/Cloneable"};

Class* get_class(Object* object) { return object->klass; }
int32_t hash_code(Thread& thread, Object* object) { return object != nullptr ? identity_hash(thread, object) : 0; }

Object* clone(Thread& thread, Handle original) {
  Class& klass = *original->klass;
  if (!klass.is_array() && !klass.is_subtype_of(cloneable_interface.get())) {
    return throw_new(thread, "java/lang/CloneNotSupportedException", klass.java_name());
  }
  int32_t length = klass.is_array() ? original.array()->length : 0;
  Object* copy = klass.is_array() ? new_array(thread, klass, length) : new_instance(thread, klass);
  if (copy == nullptr) return nullptr;
  size_t bytes = (klass.is_array() ? array_size(klass.element_type, length) : klass.instance_size) - kHeaderSize;
  std::memcpy(&copy->at<char>(kHeaderSize), &original->at<char>(kHeaderSize), bytes);
  if (klass.element_type == Type::kRef || !klass.reference_offsets.empty())
    dirty_cards(&copy->at<char>(kHeaderSize), bytes);
  return register_finalizer(thread, copy);
}

constexpr BuiltinMethod kObjectMethods[] = {builtin<get_class>("getClass"), builtin<hash_code>("hashCode"),
                                            builtin<clone>("clone"), builtin<register_finalizer>("<init>")};
const BuiltinTable kObject("java/lang/Object", kObjectMethods);
constexpr BuiltinMethod kSystemMethods[] = {builtin<hash_code>("identityHashCode")};
const BuiltinTable kSystem("java/lang/System", kSystemMethods);

// A slot holds a number's bits, whatever its type.
Value same_bits(Value value) { return value; }

constexpr BuiltinMethod kFloatMethods[] = {builtin<same_bits>("floatToRawIntBits"),
                                           builtin<same_bits>("intBitsToFloat")};
const BuiltinTable kFloat("java/lang/Float", kFloatMethods);
constexpr BuiltinMethod kDoubleMethods[] = {builtin<same_bits>("doubleToRawLongBits"),
                                            builtin<same_bits>("longBitsToDouble")};
const BuiltinTable kDouble("java/lang/Double", kDoubleMethods);

double square_root(double x) { return std::sqrt(x); }

// libjava's StrictMath functions use neither the JNIEnv nor the class, so they need no transition.
constexpr std::array kStrictFunctions{"sin",  "cos",  "tan",  "asin",  "acos",  "atan",  "log",          "log10",
                                      "sinh", "cosh", "tanh", "expm1", "log1p", "atan2", "IEEEremainder"};
constexpr size_t kUnaryFunctions = 13;

[[gnu::noinline]] void* find_strict(const std::string& name) {
  return libjava_symbol(("Java_java_lang_StrictMath_" + name).c_str());
}

template <size_t index, typename... Doubles>
double strict(Doubles... operands) {
  static void* const kFunction = find_strict(kStrictFunctions[index]);
  return reinterpret_cast<double (*)(void*, void*, Doubles...)>(kFunction)(nullptr, nullptr, operands...);
}

template <size_t index>
constexpr BuiltinMethod strict_builtin() {
  if constexpr (index < kUnaryFunctions) {
    return builtin<static_cast<double (*)(double)>(strict<index>)>(kStrictFunctions[index]);
  } else {
    return builtin<static_cast<double (*)(double, double)>(strict<index>)>(kStrictFunctions[index]);
  }
}

constexpr auto kStrictMathMethods = []<size_t... index>(std::index_sequence<index...>) {
  return std::array{builtin<square_root>("sqrt"), strict_builtin<index>()...};
}
(std::make_index_sequence<kStrictFunctions.size()>());
const BuiltinTable kStrictMath("java/lang/StrictMath", kStrictMathMethods);

}  // namespace
}  // namespace demi
