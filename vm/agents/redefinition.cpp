#include "vm/agents/redefinition.h"

#include <algorithm>

#include "runtime/code/entry_points.h"
#include "runtime/threads/safepoint.h"
#include "vm/agents/sameness.h"
#include "vm/bytecode/subroutines.h"
#include "vm/classfile/format_check.h"
#include "vm/classfile/parser.h"
#include "vm/compiler.h"
#include "vm/interpreter/translation.h"
#include "vm/library/builtins.h"
#include "vm/linker/errors.h"
#include "vm/options.h"
#include "vm/upward.h"

namespace demi {
namespace {

Failure refuse(Thread& thread, std::string_view change) {
  return fail(thread, jdk::unsupported_operation_exception, {"class redefinition failed: attempted to ", change});
}

// The VM's own version of such a method is the only one that works.
bool is_built_in(Method& method) {
  const BuiltinMethod* builtin = find_builtin(method);
  return builtin != nullptr && !builtin->is_shortcut;
}

// Checks the file, and makes its methods into revisions that nothing calls yet.
bool prepare(Thread& thread, const Transformation& given, std::vector<Method*>& revisions) {
  Class& klass = *given.redefined;
  if (!link_class(thread, klass)) return false;
  if (auto fault = check_format(given.bytes, klass.name, klass.super == nullptr))
    return fail(thread, fault->error, {fault->message});
  if (!find_room(thread, given.bytes.size())) return false;
  Arena& arena = Arena::of(&klass);
  ClassFile file = parse_class_file(keep_bytes(arena, given.bytes), false, arena);
  if (file.name() != klass.name)
    return fail(thread, jdk::no_class_def_found_error, {klass.name, " (wrong name: ", file.name(), ")"});
  if (std::string_view change = change_of_shape(klass, file); !change.empty()) return refuse(thread, change);
  file.pool->resolved(file.this_index) = low_address(&klass);
  for (Method& method : file.methods) {
    Method& original = *klass.declared_method(method.name, method.descriptor);
    method.holder = &klass;
    method.traits = original.traits;
    method.revision = arena.make<Revision>(&original, file.pool);
  }
  if (vm_options.verify && !verify_methods(thread, {klass, *file.pool}, file.methods)) return false;
  for (Method& method : file.methods) {
    Method& original = *method.revision->original;
    if (method.bytecode.empty() || is_built_in(original)) continue;
    // No tier calls it but for an object with a finalizer.
    if (klass.super == nullptr && method.is_constructor() && !has_same_code(original, method))
      return refuse(thread, "change the constructor of Object, which demi does not run");
    inline_subroutines(method);
    revisions.push_back(&method);
  }
  return true;
}

void install(Thread& thread, std::vector<Method*> revisions) {
  StoppedWorld stopped(thread);
  // A method that stays as it is keeps its profile, and its intrinsic.
  std::erase_if(revisions, [](Method* each) { return has_same_code(each->revision->original->latest(), *each); });
  std::vector<const Class*> changed;
  for (const Method* revision : revisions) {
    if (changed.empty() || changed.back() != revision->holder) changed.push_back(revision->holder);
  }
  if (the_compiler != nullptr && !changed.empty()) the_compiler->forget_bytecode_of(changed);
  std::lock_guard guard(hierarchy_lock());
  for (Method* revision : revisions) {
    if (Translation* outdated = revision->revision->original->latest().translation) outdated->plain_entry = nullptr;
    install_revision(*revision);
  }
}

}  // namespace

bool is_modifiable(const Class& klass) {
  return klass.pool != nullptr && !klass.is_hidden && !jdk::continuation.is(klass);
}

Bytes untransformed_file(const Class& klass) {
  if (const Bytes* kept = klass.untransformed) return *kept;
  return {klass.pool->file(), for_each_attribute(*klass.pool, klass.attributes, [](std::string_view, Bytes) {})};
}

bool redefine_classes(Thread& thread, std::span<const Transformation> files) {
  std::vector<Method*> revisions;
  for (const Transformation& file : files) {
    if (!prepare(thread, file, revisions)) return false;
  }
  install(thread, std::move(revisions));
  for (const Transformation& file : files) {
    const std::vector<uint8_t>& start = file.untransformed.empty() ? file.bytes : file.untransformed;
    if (!std::ranges::equal(start, untransformed_file(*file.redefined))) keep_untransformed(*file.redefined, start);
  }
  return true;
}

}  // namespace demi
