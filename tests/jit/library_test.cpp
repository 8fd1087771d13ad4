// Everything that the VM and the compiler believe the class library to have is there, whether or not a program uses it.
#include <dlfcn.h>
#include <gtest/gtest.h>

#include <algorithm>

#include "jit/frontend/intrinsics.h"
#include "tests/support/vm.h"
#include "vm/library/builtins.h"
#include "vm/library/jdk.h"

namespace demi {
namespace {

// Null if the JDK lacks it.
Class* load(const KnownClass& row) {
  Thread& thread = test::booted_vm();
  Class* klass = load_class(thread, application_loader(), row.class_name());
  thread.pending_exception = nullptr;
  return klass;
}

bool is_due(Releases releases) {
  test::booted_vm();
  return releases.has(library_release.number);
}

// It comes first, for the others load every row.
TEST(Library, AskingAboutAClassDoesNotLoadIt) {
  const Class& string = *load(jdk::string);
  EXPECT_FALSE(jdk::big_integer.is(string) || jdk::big_integer.is_supertype_of(string));
  EXPECT_EQ(Loader::boot().find_loaded(jdk::big_integer.class_name()), nullptr);
}

TEST(Library, HasEveryRowOfTheTable) {
  for (const KnownClass* row : jdk::all_classes()) {
    SCOPED_TRACE(row->class_name());
    EXPECT_EQ(jdk::find(row->class_name()), row) << "it has two rows";
    if (!is_due(row->releases())) continue;
    const Class* klass = load(*row);
    ASSERT_NE(klass, nullptr);
    EXPECT_EQ(row->is(*klass), klass->loader->is_boot());
    for (const KnownMember* member = row->first_member(); member != nullptr; member = member->next()) {
      const Member* found = member->find_in(*klass);
      EXPECT_TRUE(found != nullptr || !is_due(member->releases())) << member->name() << " " << member->descriptor();
    }
  }
}

TEST(Library, HasAMethodForEveryBuiltin) {
  int count = 0;
  for (KnownClass* row : jdk::all_classes()) {
    if (row->builtins == nullptr || !is_due(row->releases())) continue;
    Class* klass = load(*row);
    ASSERT_NE(klass, nullptr) << row->class_name();
    if (!klass->loader->is_boot()) row->bind(*klass);
    for (const BuiltinTable* table = row->builtins; table != nullptr; table = table->next()) {
      for (const BuiltinMethod& builtin : table->methods()) {
        if (!is_due(builtin.releases)) continue;
        ++count;
        // One that an earlier builtin always wins over is as dead as one that matches nothing.
        EXPECT_TRUE(std::ranges::any_of(klass->methods,
                                        [&](const Method& method) { return match_builtin(method) == &builtin; }))
            << row->class_name() << "." << builtin.name << builtin.descriptor;
      }
    }
  }
  EXPECT_GT(count, 0);
}

TEST(Library, HasAMethodForEveryIntrinsic) {
  ASSERT_NE(jit::IntrinsicTable::newest(), nullptr);
  for (const jit::IntrinsicTable* table = jit::IntrinsicTable::newest(); table != nullptr; table = table->next()) {
    for (const jit::Intrinsic& intrinsic : table->intrinsics()) {
      if (!is_due(intrinsic.holder.releases()) || !is_due(intrinsic.releases)) continue;
      const Class* klass = load(intrinsic.holder);
      ASSERT_NE(klass, nullptr) << intrinsic.holder.class_name();
      EXPECT_TRUE(std::ranges::any_of(klass->methods, [&](const Method& method) { return intrinsic.matches(method); }))
          << klass->name << "." << intrinsic.name << intrinsic.descriptor;
    }
  }
}

// The libraries bind all their imports as they load.
TEST(Library, FindsEveryFunctionThatItsNativeLibrariesImport) {
  test::Outcome imports =
      test::run({{"sh", "-c", "nm -Du \"$0\"/lib/*.so | grep -oE '(JVM|jio)_\\w+'", test::jdk_home()}});
  ASSERT_EQ(imports.status, 0) << imports.err;
  for (const std::string& name : host::split(imports.out, '\n')) {
    EXPECT_TRUE(name.empty() || dlsym(RTLD_DEFAULT, name.c_str()) != nullptr) << name;
  }
}

TEST(Library, AMemberOfAnotherTypeIsNotFound) {
  const Class& string = *load(jdk::string);
  KnownClass row(string.name);
  KnownField<int32_t> right(&row, "hash");
  KnownField<int64_t> wrong(&row, "hash");
  KnownMethod inherited(&row, "notify", "()V");
  EXPECT_EQ(right.find_in(string), string.declared_field("hash", "I"));
  EXPECT_EQ(wrong.find_in(string), nullptr);
  EXPECT_EQ(inherited.find_in(string), nullptr);
}

TEST(Library, APatternIsTheStartOfADescriptor) {
  EXPECT_TRUE(fits_pattern("(Ljava/lang/Object;J)I", ""));
  EXPECT_TRUE(fits_pattern("(Ljava/lang/Object;J)I", "(*J"));
  EXPECT_TRUE(fits_pattern("([LA;)LB;", "([*)*"));
  EXPECT_FALSE(fits_pattern("(Ljava/lang/Object;I)I", "(*J"));
  EXPECT_FALSE(fits_pattern("([IJ)I", "(*J"));
  EXPECT_FALSE(fits_pattern("()V", "()V*"));
}

}  // namespace
}  // namespace demi
