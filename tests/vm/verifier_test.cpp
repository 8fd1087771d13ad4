// What the verifier accepts, says and loads. tests/programs/safety compares its verdicts with HotSpot's.

#include <gmock/gmock.h>

#include "runtime/records/names.h"
#include "tests/support/vm.h"
#include "vm/classfile/format_check.h"
#include "vm/library/jdk.h"
#include "vm/linker/defining.h"
#include "vm/linker/finding.h"
#include "vm/loader/image.h"
#include "vm/loader/module.h"
#include "vm/objects/exceptions.h"
#include "vm/options.h"
#include "vm/upward.h"

namespace demi::test {
namespace {

Thread& vm_with_all_modules() {
  vm_options.properties = {{"jdk.module.addmods.0", "ALL-SYSTEM"}};
  return booted_vm();
}

std::string take_message(Thread& thread) {
  static KnownMethod to_string{&jdk::throwable, "toString", "()Ljava/lang/String;"};
  return thread.has_exception() ? to_utf8(call_java(thread, to_string.get(), take_exception(thread)).as_ref) : "";
}

TEST(Verifier, AcceptsEveryClassOfTheJdk) {
  Thread& thread = vm_with_all_modules();
  Loader& loader = folder_loader(compile_java("class Main {}"));
  int verified = 0;
  for (const std::string& line :
       host::split(run({{jdk_tool("jimage"), "list", jdk_tool("../lib/modules")}}).out, '\n')) {
    if (!line.ends_with(".class") || line.ends_with("module-info.class")) continue;
    std::string name = line.substr(line.find_first_not_of(' '));
    name.resize(name.rfind('.'));
    Class* klass = load_class(thread, loader, name);
    ASSERT_NE(klass, nullptr) << take_message(thread);
    std::optional<FormatFault> fault = check_format(jdk_image.find_class(klass->module->name, name), name);
    if (fault && klass->super != nullptr) FAIL() << fault->message;
    ASSERT_TRUE(verify_class(thread, *klass)) << take_message(thread);
    ++verified;
  }
  RecordProperty("classes", verified);
  EXPECT_GT(verified, 20000);
}

TEST(Verifier, NamesTheMethodTheOffsetAndBothTypes) {
  Thread& thread = vm_with_all_modules();
  std::string file = host::read_file(compile_java("class Main { int f(int a) { return a * a; } }") + "/Main.class");
  // iload_1, iload_1, imul becomes iload_1, aload_0, imul.
  file.replace(file.find("\x1b\x1b\x68"), 2, "\x1b\x2a");
  Bytes bytes(reinterpret_cast<const uint8_t*>(file.data()), file.size());
  Class* klass = define_class(thread, folder_loader("/"), {.bytes = bytes});
  ASSERT_NE(klass, nullptr);
  EXPECT_FALSE(link_class(thread, *klass));
  EXPECT_EQ(take_message(thread),
            "java.lang.VerifyError: Bad type on operand stack: expected int, found Main "
            "(in Main.f(I)I at offset 2: imul)");
}

TEST(Verifier, LoadsOnlyTheClassesThatAnAssignmentDependsOn) {
  vm_with_all_modules();
  Loader& loader = *load_java(R"(
    interface Face {} class Implementation implements Face {} class Parent {} class Child extends Parent {} class Same {}
    class Main {
      Face toInterface(Implementation value) { return value; }
      Parent toClass(Child value) { return value; }
      Object toObject(Same value) { return value; }
      Same toItself(Same value) { return value; }
    })")
                        .loader;
  for (const char* name : {"Face", "Parent", "Child"}) EXPECT_NE(loader.find_loaded(name), nullptr) << name;
  for (const char* name : {"Implementation", "Same"}) EXPECT_EQ(loader.find_loaded(name), nullptr) << name;
}

}  // namespace
}  // namespace demi::test
