// A VM in the test's own process. It boots on first use; to have a JIT, call
// install_fault_handlers() and jit::start_jit() before that.
#pragma once

#include <stdexcept>
#include <string>
#include <string_view>

#include "runtime/objects/roots.h"
#include "tests/support/java.h"
#include "vm/library/known.h"
#include "vm/linker/finding.h"
#include "vm/loader/loader.h"
#include "vm/objects/allocation.h"
#include "vm/objects/strings.h"
#include "vm/options.h"
#include "vm/startup/boot.h"
#include "vm/upward.h"

namespace demi::test {

// Java's main thread, which is the caller.
inline Thread& booted_vm() {
  static Thread& thread = []() -> Thread& {
    vm_options.jdk_home = jdk_home();
    return boot_vm();
  }();
  return thread;
}

// A new class loader for a folder of classes.
inline Loader& folder_loader(const std::string& folder) {
  static constinit KnownClass url_class{"java/net/URL"};
  static constinit KnownClass loader_class{"java/net/URLClassLoader"};
  static KnownMethod url_constructor{&url_class, "<init>", "(Ljava/lang/String;)V"};
  static KnownMethod new_loader{&loader_class, "newInstance", "([Ljava/net/URL;)Ljava/net/URLClassLoader;"};
  Thread& thread = booted_vm();
  HandleScope scope(thread);
  Handle url = scope.keep(new_instance(thread, *url_class.initialized(thread)));
  Handle text = scope.keep(new_string(thread, "file:" + folder + "/"));
  call_java(thread, url_constructor.get(), url, text);
  Handle urls = scope.keep(new_array(thread, array_class_of(url_class.get()), 1));
  urls.array()->set(0, url.get());
  loader_class.initialized(thread);
  return Loader::of(*new_global(call_java(thread, new_loader.get(), urls).as_ref));
}

// Compiles the source, loads one of its classes in a new loader, and initializes it.
inline Class& load_java(const std::string& source, std::string_view name = "Main") {
  Class* klass = load_class(booted_vm(), folder_loader(compile_java(source)), name);
  if (klass == nullptr || !initialize_class(booted_vm(), *klass)) throw std::runtime_error("the class does not load");
  return *klass;
}

}  // namespace demi::test
