// The access checks, and nests.
#include "vm/linker/access.h"

#include "runtime/records/attributes.h"
#include "runtime/records/names.h"
#include "vm/library/jdk.h"
#include "vm/linker/errors.h"
#include "vm/linker/resolution.h"
#include "vm/loader/module.h"
#include "vm/objects/strings.h"
#include "vm/upward.h"

namespace demi {
namespace {

// These fail with or without an exception.
bool ask(Thread& thread, KnownMethod& question, auto... arguments) {
  return call_java(thread, question.get(), arguments...).as_int != 0 && !thread.has_exception();
}

bool reads(Thread& thread, const Module& user, const Module& target) {
  return !user.is_named() || ask(thread, jdk::module.can_read, user.object->get(), target.object->get());
}

bool is_visible_to(Thread& thread, Package& package, const Module& user) {
  if (package.is_known_exported || !package.module->is_named()) return true;
  HandleScope scope(thread);
  Handle name = scope.keep(new_string(thread, dotted(package.name)));
  if (!name) return false;
  Handle module(package.module->object);
  if (ask(thread, jdk::module.is_exported, module, name)) return package.is_known_exported = true;
  return !thread.has_exception() && ask(thread, jdk::module.is_exported_to, module, name, Handle(user.object));
}

// Nothing if the access is allowed, or if an exception is pending.
std::string module_obstacle(Thread& thread, const Class& user, const Class& target) {
  const Module& from = *user.module;
  const Module& to = *target.module;
  if (&from == &to) return {};
  if (!reads(thread, from, to)) return concat({from.description(), " does not read ", to.description()});
  if (is_visible_to(thread, *target.package, from)) return {};
  return concat({to.description(), " does not export ", dotted(target.package->name), " to ", from.description()});
}

bool check_modules(Thread& thread, const Class& user, const Class& target, std::string_view prefix) {
  std::string obstacle = module_obstacle(thread, user, target);
  if (obstacle.empty() || thread.has_exception()) return !thread.has_exception();
  return fail(thread, jdk::illegal_access_error,
              {prefix, "class ", user.java_name(), " (in ", user.module->description(), ") cannot access class ",
               target.java_name(), " (in ", target.module->description(), ") because ", obstacle});
}

bool is_public(const Class& klass) { return (klass.access & kAccPublic) != 0; }

// It fails with or without an exception.
bool may_access(Thread& thread, Class& user, const Class& named, const Member& member) {
  Class& holder = *member.holder;
  if (member.is_public() || user.is_trusted || &user == &holder) return true;
  if (member.is_private()) {
    Class* host = nest_host(thread, user);
    return host != nullptr && host == nest_host(thread, holder);
  }
  if (user.package == holder.package) return true;
  if (!member.is_protected() || !user.is_subtype_of(holder)) return false;
  return member.is_static() || user.is_subtype_of(named) || named.is_subtype_of(user);
}

bool refuse_member(Thread& thread, const Class& user, const Member& member, std::string_view what) {
  if (thread.has_exception()) return false;
  return fail(thread, jdk::illegal_access_error,
              {"class ", user.java_name(), " tried to access ", (member.access & kAccAbstract) != 0 ? "abstract " : "",
               member.is_protected() ? "protected " : "", member.is_private() ? "private " : "", what, " (",
               describe_places(user, *member.holder), ")"});
}

bool lists_member(const Class& host, const Class& klass) {
  if (host.package != klass.package) return false;
  IndexList members(find_attribute(host, "NestMembers").data());
  for (int i = 0; i < members.size(); ++i) {
    if (host.pool->text(members[i]) == klass.name) return true;
  }
  return false;
}

}  // namespace

bool check_class_access(Thread& thread, Class& user, Class& target) {
  if (user.is_trusted || user.package == target.package) return true;
  if (target.is_array()) return check_class_access(thread, user, *target.component);
  if (is_public(target)) return target.is_primitive() || check_modules(thread, user, target, "");
  return fail(thread, jdk::illegal_access_error,
              {"failed to access class ", target.java_name(), " from class ", user.java_name(), " (",
               describe_places(target, user), ")"});
}

bool check_supertype_access(Thread& thread, Class& klass, Class& super) {
  if (klass.package == super.package) return true;
  std::string_view role = super.is_interface() ? "superinterface " : "superclass ";
  if (is_public(super)) return check_modules(thread, klass, super, concat({role, "access check failed: "}));
  return fail(thread, jdk::illegal_access_error,
              {"class ", klass.java_name(), " cannot access its ",
               super.is_abstract() && !super.is_interface() ? "abstract " : "", role, super.java_name(), " (",
               describe_places(klass, super), ")"});
}

bool check_field_access(Thread& thread, Class& user, Class& named, Field& field) {
  return may_access(thread, user, named, field) ||
         refuse_member(thread, user, field, concat({"field ", field.holder->java_name(), ".", field.name}));
}

bool check_method_access(Thread& thread, Class& user, Class& named, Method& method) {
  if (named.is_array() && method.name == "clone") return true;
  return may_access(thread, user, named, method) ||
         refuse_member(thread, user, method, concat({"method '", source_signature(method), "'"}));
}

Class* nest_host(Thread& thread, Class& klass) {
  if (Class* known = klass.nest_host) return known;
  Bytes claim = find_attribute(klass, "NestHost");
  Class* host = claim.empty() ? nullptr : resolve_class(thread, klass, read_u2(claim.data()));
  if (pending_is(thread, jdk::virtual_machine_error)) return nullptr;
  take_exception(thread);
  return klass.nest_host = host != nullptr && lists_member(*host, klass) ? host : &klass;
}

}  // namespace demi
