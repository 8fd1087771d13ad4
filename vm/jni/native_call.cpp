// Binding native methods, and calling C functions whose signatures are known only at run time.
#include "vm/jni/native_call.h"

#include <algorithm>
#include <array>
#include <cstdio>
#include <string>
#include <tuple>

#include "runtime/records/arena.h"
#include "runtime/records/names.h"
#include "runtime/records/unicode.h"
#include "vm/jni/entry.h"
#include "vm/jni/libraries.h"
#include "vm/library/jdk.h"
#include "vm/loader/module.h"
#include "vm/objects/boxing.h"
#include "vm/objects/exceptions.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

struct NativeBinding {
  std::atomic<void*> function = nullptr;
  // Of a JNI function, without the receiver.
  std::span<Type> parameters;
  // None is a float or a double, and with the environment and the receiver they fit C's integer registers.
  bool has_only_integers = false;
};

constexpr size_t kIntegerRegisters = 6;

bool is_floating(Type type) { return type == Type::kFloat || type == Type::kDouble; }

[[gnu::noinline]] NativeBinding& make_binding(Method& method) {
  auto* binding = Arena::of(&method).make<NativeBinding>();
  size_t count = 0;
  binding->parameters = Arena::of(&method).make_array<Type>(method.argument_slots);
  for_each_parameter(method.descriptor, [&](Type type, std::string_view) { binding->parameters[count++] = type; });
  binding->parameters = binding->parameters.first(count);
  binding->has_only_integers = count + 2 <= kIntegerRegisters && std::ranges::none_of(binding->parameters, is_floating);
  void* first = nullptr;
  return method.prepared.compare_exchange_strong(first, binding) ? *binding : *static_cast<NativeBinding*>(first);
}

NativeBinding& binding_of(Method& method) {
  void* known = method.prepared.load(std::memory_order_acquire);
  return known != nullptr ? *static_cast<NativeBinding*>(known) : make_binding(method);
}

std::string mangle(std::string_view name) {
  std::string symbol;
  for (char16_t c : to_utf16(name)) {
    size_t escape = std::u16string_view(u"_;[").find(c);
    if ((c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9')) {
      symbol += static_cast<char>(c);
    } else if (c == '/') {
      symbol += '_';
    } else if (escape != std::u16string_view::npos) {
      symbol += {'_', static_cast<char>('1' + escape)};
    } else {
      std::array<char, sizeof("_0ffff")> digits;
      std::snprintf(digits.data(), digits.size(), "_0%04x", unsigned{c});
      symbol += digits.data();
    }
  }
  return symbol;
}

void* find_in_loader(Thread& thread, const Method& method, const std::string& symbol) {
  HandleScope scope(thread);
  Handle entry = scope.keep(new_string(thread, symbol));
  if (!entry) return nullptr;
  const Class& holder = *method.holder;
  Value address = 0;
  if (jdk::class_loader.find_native.exists()) {
    address = call_java(thread, jdk::class_loader.find_native.get(), holder.loader->object(), entry);
  } else if (Object* name = new_string(thread, method.name)) {
    address = call_java(thread, jdk::class_loader.find_native_of_method.get(), holder.loader->object(),
                        holder.mirror.get(), entry, name);
  }
  return thread.has_exception() ? nullptr : at_address<void>(address.as_long);
}

[[gnu::noinline]] void* find_function(Thread& thread, const Method& method) {
  Loader& loader = *method.holder->loader;
  std::string short_name = "Java_" + mangle(method.holder->name) + "_" + mangle(method.name);
  std::string_view parameters = method.descriptor.substr(1, method.descriptor.rfind(')') - 1);
  std::array<std::string, 2> symbols{short_name, short_name + "__" + mangle(parameters)};
  for (const std::string& symbol : symbols) {
    if (void* found = loader.is_boot() ? libjava_symbol(symbol.c_str()) : nullptr) return found;
  }
  for (const std::string& symbol : symbols) {
    void* found = find_in_loader(thread, method, symbol);
    if (found != nullptr || thread.has_exception()) return found;
  }
  return throw_new(thread, jdk::unsatisfied_link_error, "'" + source_signature(method) + "'");
}

struct Result {
  int64_t integer;
  double vector;
};

// The System V convention hands out integer registers, vector registers and stack words independently. So one C++
// signature that fills them all can call any function, and one result type reads both result registers.
class CArguments {
 public:
  void add_integer(int64_t value) {
    (integer_count_ < integers_.size() ? integers_[integer_count_++] : spill()) = value;
  }
  void add_vector(Value value) {
    if (vector_count_ < vectors_.size()) {
      vectors_[vector_count_++] = value.as_double;
    } else {
      spill() = value.as_long;
    }
  }

  Result call(void* function) const {
    return stack_count_ <= kFewWords ? call_with<kFewWords>(function) : call_with<kMostWords>(function);
  }

 private:
  static constexpr size_t kFewWords = 4;
  static constexpr size_t kMostWords = 256;

  int64_t& spill() { return stack_[stack_count_++]; }

  template <size_t words>
  Result call_with(void* function) const {
    using Stack = std::array<int64_t, words>;
    using Function = Result (*)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t, double, double, double, double,
                                double, double, double, double, Stack);
    const auto& [i0, i1, i2, i3, i4, i5] = integers_;
    const auto& [v0, v1, v2, v3, v4, v5, v6, v7] = vectors_;
    return reinterpret_cast<Function>(function)(i0, i1, i2, i3, i4, i5, v0, v1, v2, v3, v4, v5, v6, v7,
                                                reinterpret_cast<const Stack&>(stack_));
  }

  std::array<int64_t, kIntegerRegisters> integers_{};
  std::array<double, 8> vectors_{};
  std::array<int64_t, kMostWords> stack_;
  size_t integer_count_ = 0;
  size_t vector_count_ = 0;
  size_t stack_count_ = 0;
};

// The same for what most functions take, at a fraction of the cost.
class IntegerArguments {
 public:
  void add_integer(int64_t value) { integers_[count_++] = value; }
  static void add_vector(Value /*value*/) {}

  Result call(void* function) const {
    using Function = Result (*)(int64_t, int64_t, int64_t, int64_t, int64_t, int64_t);
    return std::apply(reinterpret_cast<Function>(function), integers_);
  }

 private:
  std::array<int64_t, kIntegerRegisters> integers_{};
  size_t count_ = 0;
};

template <typename Arguments>
[[gnu::noinline]] Value call_with(Thread& thread, InterpretedFrame& frame, std::span<Type> parameters, void* function) {
  Method& method = *frame.method;
  NativeScope scope(thread);
  Arguments arguments;
  auto add_pointer = [&](const void* pointer) { arguments.add_integer(reinterpret_cast<int64_t>(pointer)); };
  Value* slot = frame.slots;
  add_pointer(&scope.env);
  add_pointer(method.is_static() ? &method.holder->mirror : &(slot++)->as_ref);
  for (Type type : parameters) {
    if (type == Type::kRef) {
      add_pointer(slot->as_ref != nullptr ? &slot->as_ref : nullptr);
    } else if (is_floating(type)) {
      arguments.add_vector(*slot);
    } else {
      arguments.add_integer(type == Type::kLong ? slot->as_long : slot->as_int);
    }
    slot += slot_count(type);
  }
  Result result = scope.run([&] { return arguments.call(function); });
  Type type = method.result_type;
  if (thread.has_exception() || type == Type::kVoid) return 0;
  if (type == Type::kRef) return object_of(at_address<_jobject>(result.integer));
  if (type == Type::kInt || type == Type::kLong) return result.integer;
  return is_floating(type) ? result.vector : narrow(type, result.integer);
}

}  // namespace

Value call_native(Thread& thread, InterpretedFrame& frame) {
  Method& method = *frame.method;
  NativeBinding& binding = binding_of(method);
  void* function = binding.function;
  if (function == nullptr) binding.function = function = find_function(thread, method);
  if (function == nullptr) return 0;
  return binding.has_only_integers ? call_with<IntegerArguments>(thread, frame, binding.parameters, function)
                                   : call_with<CArguments>(thread, frame, binding.parameters, function);
}

void bind_native(Method& method, void* function) { binding_of(method).function = function; }

}  // namespace demi
